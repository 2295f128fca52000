"""Vendure on a masked copy of its own database."""

from tests.apps.copies import PASSWORD, Copy
from tests.apps.vendure.application import VENDURE
from tests.apps.vendure.client import Client
from tests.apps.vendure.fill import TITLES, product
from tests.rig import rows, until

ADDRESS = "fullName streetLine1 city province postalCode phoneNumber"
HISTORY = "history { items { type data } }"
ORDER = f"""id state totalWithTax shippingAddress {{ {ADDRESS} countryCode }}
    lines {{ productVariant {{ id name }} }} payments {{ method state }}
    shippingLines {{ shippingMethod {{ name }} }} fulfillments {{ state }} {HISTORY}"""
CUSTOMER = f"id firstName lastName emailAddress phoneNumber addresses {{ id {ADDRESS} }}"
BUYER = """SELECT "emailAddress" FROM customer JOIN authentication_method USING ("userId")
    WHERE "passwordHash" <> '' ORDER BY customer.id LIMIT 1"""


def test_vendure_runs_on_its_copy(rig, gate, subtests):
    copy = Copy(VENDURE, rig, gate)
    copy.make_and_search(subtests)
    copy.edit_policy()
    copy.gate("copy")
    with VENDURE.serving(copy.url) as site:
        with subtests.test("a customer logs in, finds their order, and orders again"):
            use_the_storefront(site, rows(copy.url, BUYER)[0][0])
        with subtests.test("staff log in, save records as they stand, and make new ones"):
            [(login,)] = rows(copy.url, 'SELECT "emailAddress" FROM administrator ORDER BY id DESC LIMIT 1')
            use_the_back_office(site, login)
    with subtests.test("it took the copy's roles, channel and first administrator for its own"):
        assert rig.same(*(f"SELECT count(*) FROM {table}" for table in ("role", "channel", "administrator")))


def use_the_storefront(site, email):
    buyer = Client(site, "shop")
    assert [
        item["name"]
        for item in buyer.ask("{ products(options: {sort: {id: ASC}}) { items { name } } }")["items"]
    ] == TITLES
    assert "made to last" in buyer.ask('{ product(slug: "blue-widget") { description } }')["description"]
    assert buyer.ask('{ search(input: {term: "walnut"}) { totalItems } }')["totalItems"] == 1
    me = buyer.log_in(email, PASSWORD).ask(
        f"{{ activeCustomer {{ {CUSTOMER} orders {{ items {{ {ORDER} }} }} }} }}"
    )
    [order] = me["orders"]["items"]
    assert order["state"] == "PaymentSettled"
    assert order["shippingAddress"]["fullName"] == me["addresses"][0]["fullName"]
    buyer.buy(order["lines"][0]["productVariant"]["id"], order["shippingAddress"])


def use_the_back_office(site, login):
    clerk = Client(site, "admin").log_in(login, PASSWORD)
    for customer in clerk.ask(f"{{ customers {{ items {{ {CUSTOMER} {HISTORY} }} }} }}")["items"]:
        del customer["history"]
        for address in customer.pop("addresses"):
            clerk.ask("mutation { updateCustomerAddress(input: %s) { id } }", address)
        clerk.change("updateCustomer(input: %s)", customer, gives="Customer")
    orders = clerk.ask(f"{{ orders(options: {{sort: {{id: ASC}}}}) {{ items {{ {ORDER} }} }} }}")["items"]
    assert {order["state"] for order in orders} == {"PaymentSettled", "Shipped"}
    assert {order["payments"][0]["method"] for order in orders} == {"credit-card"}
    steps = [entry["data"].get("to") for entry in orders[1]["history"]["items"]]
    assert {"ArrangingPayment", "PaymentSettled", "Shipped"} <= set(steps)
    clerk.ship(orders[0]["id"])
    product(clerk, "Garden Hose")
    until(lambda: clerk.ask('{ search(input: {term: "hose"}) { totalItems } }')["totalItems"])
