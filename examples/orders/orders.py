"""Orders that reserve stock. To serve them, set ONCEWARD_DOMAINS=orders in this folder."""

from pydantic import Field

from onceward import domain as ow


class ItemStocked(ow.Event, type="item.stocked"):
    sku: str
    quantity: int


class StockReserved(ow.Event, type="item.reserved"):
    quantity: int


class OrderPlaced(ow.Event, type="order.placed"):
    sku: str
    quantity: int
    ship_to: ow.Personal[str | None] = None


class Item(ow.Record):
    sku: str
    available: int


class Order(ow.Record):
    sku: str
    quantity: int
    ship_to: ow.Personal[str | None] = None


def evolve_item(item: Item | None, event: ItemStocked | StockReserved) -> Item:
    available = item.available if item else 0
    if isinstance(event, ItemStocked):
        return Item(sku=event.sku, available=available + event.quantity)
    return item.replace(available=available - event.quantity)


def evolve_order(order: Order | None, event: OrderPlaced) -> Order:
    return Order(**dict(event))


class StockItem(ow.Command):
    sku: str = Field(min_length=1, max_length=64)
    quantity: int = Field(gt=0, le=1_000_000)


class PlaceOrder(StockItem):
    ship_to: str | None = None


class OutOfStock(ow.Refusal, status=409, strategy="fix_request"):
    """There are not that many left."""


def stock_item(command: StockItem, context: ow.Context) -> list[ow.Event]:
    """Add to the stock of an item, which is made if it is new."""
    item = context.find(Item, sku=command.sku)
    return [ItemStocked(**dict(command), record_id=item.id if item else context.new_id())]


def place_order(command: PlaceOrder, context: ow.Context) -> list[ow.Event]:
    """Place an order and reserve its stock: both, or neither."""
    item = context.find(Item, sku=command.sku)
    if item is None or item.available < command.quantity:
        raise OutOfStock(available=item.available if item else 0)
    reserved = StockReserved(record_id=item.id, quantity=command.quantity)
    return [OrderPlaced(**dict(command)), reserved]


domain = ow.Domain(
    "orders",
    kinds=[
        ow.Kind(Item, evolve_item, "/items", unique=["sku"]),
        ow.Kind(Order, evolve_order, "/orders"),
    ],
    operations=[
        ow.Operation(stock_item, "POST /items"),
        ow.Operation(place_order, "POST /orders", refusals=[OutOfStock]),
    ],
)
