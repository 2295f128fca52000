"""A shop's first month, made through Vendure's own API."""

from tests.apps import people
from tests.apps.people import fake
from tests.apps.vendure.client import Client

CUSTOMERS = 30
TITLES = ["Blue Widget", "The Art of Baking", "Walnut Desk", "Travel Mug"]


def names(who):
    return {"firstName": who.first, "lastName": who.last, "emailAddress": who.email}


def postal(who):
    return {
        "fullName": who.name,
        "streetLine1": who.street,
        "city": who.city,
        "province": who.state,
        "postalCode": who.postcode,
        "countryCode": "US",
        "phoneNumber": who.phone,
    }


def product(clerk, title):
    slug = title.lower().replace(" ", "-")
    made = clerk.ask(
        "mutation { createProduct(input: {translations: [{languageCode: en, name: %s, slug: %s,"
        " description: %s}]}) { id } }",
        *(title, slug, f"{title} is made to last."),
    )
    [variant] = clerk.ask(
        "mutation { createProductVariants(input: [{productId: %s, sku: %s, price: 999, stockOnHand: 9999,"
        " translations: [{languageCode: en, name: %s}]}]) { id } }",
        *(made["id"], f"NS-{made['id']:0>4}", title),
    )
    return variant["id"]


def customer(number, site, clerk, variant):
    """In turn: with a password, through another service, and as a guest."""
    who, buyer = people.person(), Client(site, "shop")
    if number % 3 == 0:
        birthday = f"{fake.date_of_birth(minimum_age=18)}T00:00:00Z"
        details = names(who) | {"phoneNumber": who.phone, "customFields": {"birthday": birthday}}
        clerk.change("createCustomer(input: %s, password: %s)", details, "their own", gives="Customer")
        buyer.log_in(who.email, "their own")
    elif number % 3 == 1:
        who.secrets.append(subject := fake.numerify("1" + "#" * 20))
        buyer.change(
            "authenticate(input: %s)", {"google": names(who) | {"sub": subject}}, gives="CurrentUser"
        )
    is_guest = number % 3 == 2
    card = {"cardholder": who.name, "receipt_email": who.email, "public": {"brand": "visa"}}
    order = buyer.buy(variant, postal(who), is_guest and names(who), f"With love from {who.name}", card)
    note = {"id": order, "isPublic": False, "note": f"{who.name} called: leave it at {who.street}."}
    clerk.ask("mutation { addNoteToOrder(input: %s) { id } }", note)
    if number % 2:
        clerk.ship(order)
    if not is_guest:
        buyer.ask("mutation { createCustomerAddress(input: %s) { id } }", postal(who))
    if number % 6 == 0:
        # After these, only the history holds the old street and the old email.
        new = people.person()
        home = buyer.ask("{ activeCustomer { addresses { id } } }")["addresses"][0]
        buyer.ask("mutation { updateCustomerAddress(input: %s) { id } }", home | {"streetLine1": new.street})
        change = "requestUpdateCustomerEmailAddress(password: %s, newEmailAddress: %s)"
        buyer.change(change, "their own", new.email, gives="Success")


def fill(site):
    clerk = Client(site, "admin").log_in("superadmin", "only for tests")
    variants = [product(clerk, title) for title in TITLES]
    staff = names(people.person()) | {"password": "their own", "roleIds": ["1"]}
    clerk.ask("mutation { createAdministrator(input: %s) { id } }", staff)
    for number in range(CUSTOMERS):
        customer(number, site, clerk, variants[number % len(variants)])
    newcomer = names(people.person()) | {"password": "their own"}
    Client(site, "shop").change("registerCustomerAccount(input: %s)", newcomer, gives="Success")
