from orders import (
    Item,
    ItemStocked,
    Order,
    OrderPlaced,
    PlaceOrder,
    StockItem,
    StockReserved,
    domain,
)

from onceward.domain import Scenarios, id_of

given = Scenarios(domain)
FIVE_MUGS = ItemStocked(sku="mug", quantity=5)


def test_placing_an_order_reserves_its_stock():
    given(FIVE_MUGS).when(PlaceOrder(sku="mug", quantity=2, ship_to="1 Main St")).then(
        OrderPlaced(sku="mug", quantity=2, ship_to="1 Main St"),
        StockReserved(record_id=id_of(Item), quantity=2),
    ).then_has(Item, available=3)


def test_the_last_one_can_be_ordered():
    given(FIVE_MUGS).when(PlaceOrder(sku="mug", quantity=5)).then_has(Order, quantity=5)


def test_reserved_stock_cannot_be_ordered_again():
    shop = given(FIVE_MUGS, StockReserved(quantity=4))
    shop.when(PlaceOrder(sku="mug", quantity=2)).then_refused("out_of_stock", available=1)


def test_an_item_that_was_never_stocked_is_out_of_stock():
    given().when(PlaceOrder(sku="mug", quantity=1)).then_refused("out_of_stock", available=0)


def test_stocking_a_known_item_adds_to_it():
    given(FIVE_MUGS).when(StockItem(sku="mug", quantity=3)).then_has(Item, id_of(Item), available=8)
