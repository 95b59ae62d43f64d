from orders import Item, Line, Order, OrderPlaced, StockChanged, domain, place_order, stock_item

from onceward.domain import Scenarios, id_of

given = Scenarios(domain)
FIVE_MUGS = StockChanged(sku="mug", by=5)


def mugs(quantity):
    return Line(sku="mug", quantity=quantity)


def test_placing_an_order_reserves_its_stock():
    given(FIVE_MUGS).when(place_order, mugs(2)).then(
        OrderPlaced(sku="mug", quantity=2),
        StockChanged(record_id=id_of(Item), sku="mug", by=-2),
    ).then_has(Item, available=3)


def test_the_last_one_can_be_ordered():
    given(FIVE_MUGS).when(place_order, mugs(5)).then_has(Order, quantity=5)


def test_reserved_stock_cannot_be_ordered_again():
    shop = given(FIVE_MUGS).when(place_order, mugs(4))
    shop.when(place_order, mugs(2)).then_refused("out_of_stock", available=1)


def test_an_item_that_was_never_stocked_is_out_of_stock():
    given().when(place_order, mugs(1)).then_refused("out_of_stock", available=0)


def test_stocking_a_known_item_adds_to_it():
    given(FIVE_MUGS).when(stock_item, mugs(3)).then_has(Item, id_of(Item), available=8)
