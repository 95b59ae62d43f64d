"""Orders that reserve stock. To serve them, set ONCEWARD_DOMAINS=orders in this folder."""

from pydantic import Field

from onceward import domain as ow


class StockChanged(ow.Event, type="item.stock_changed"):
    sku: str
    by: int


class OrderPlaced(ow.Event, type="order.placed"):
    sku: str
    quantity: int


class Item(ow.Record):
    sku: str
    available: int


class Order(ow.Record):
    sku: str
    quantity: int


def evolve_item(item: Item | None, event: StockChanged) -> Item:
    return Item(sku=event.sku, available=(item.available if item else 0) + event.by)


def evolve_order(order: Order | None, event: OrderPlaced) -> Order:
    return Order(sku=event.sku, quantity=event.quantity)


class Line(ow.Command):
    sku: str = Field(min_length=1, max_length=64)
    quantity: int = Field(gt=0, le=1_000_000)


class OutOfStock(ow.Refusal, status=409, strategy="fix_request"):
    """There are not that many left."""


def stock_item(line: Line, context: ow.Context) -> list[ow.Event]:
    """Add to the stock of an item, which is made if it is new."""
    item = context.find(Item, sku=line.sku)
    return [StockChanged(record_id=item.id if item else "", sku=line.sku, by=line.quantity)]


def place_order(line: Line, context: ow.Context) -> list[ow.Event]:
    """Place an order and reserve its stock: both, or neither."""
    item = context.find(Item, sku=line.sku)
    if item is None or item.available < line.quantity:
        raise OutOfStock(available=item.available if item else 0)
    reserved = StockChanged(record_id=item.id, sku=item.sku, by=-line.quantity)
    return [OrderPlaced(sku=line.sku, quantity=line.quantity), reserved]


items = ow.Kind(Item, evolve_item, "/items", unique=["sku"])
orders = ow.Kind(Order, evolve_order, "/orders")
stocking = ow.Operation(stock_item, "POST /items")
ordering = ow.Operation(place_order, "POST /orders", refusals=[OutOfStock])
domain = ow.Domain("orders", kinds=[items, orders], operations=[stocking, ordering])
