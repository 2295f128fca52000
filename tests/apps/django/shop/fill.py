"""A shop's first year, made through Oscar's own models."""

from datetime import date
from decimal import Decimal

import people
from accounts import account
from django.conf import settings
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.flatpages.models import FlatPage
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.core.loading import get_class, get_model
from oscar.test import factories
from people import fake

CUSTOMERS = 100
TITLES = ["Blue Widget", "The Art of Baking", "Walnut Desk", "Travel Mug", "Winter Jacket", "Garden Hose"]


def make(label, **fields):
    return get_model(*label.split("."))._base_manager.create(**fields)


def postal(who):
    return {
        "first_name": who.first,
        "last_name": who.last,
        "line1": who.street,
        "line4": who.city,
        "state": who.state,
        "postcode": who.postcode,
        "country_id": "US",
    }


def catalogue():
    categories = [create_from_breadcrumbs(crumbs) for crumbs in ("Home > Kitchen", "Books > Non-Fiction")]
    products = []
    for number, title in enumerate(TITLES):
        product = factories.create_product(
            upc=f"97801{number:08}",
            title=title,
            description=f"<p>{title} is made to last.</p>",
            partner_name="Northern Supplies",
            partner_sku=f"NS-{number:04}",
            price=Decimal("9.99") + number,
            num_in_stock=10_000,
            attributes={"colour": "Blue"},
        )
        product.categories.add(categories[number % 2])
        products.append(product)
    factories.create_voucher()
    page = FlatPage.objects.create(url="/returns/", title="Our returns policy", content="<p>Thirty days.</p>")
    page.sites.add(1)
    return products


def place_order(who, user, product, clerk):
    basket = make("basket.Basket", owner=user)
    basket.strategy = get_class("partner.strategy", "Default")()
    basket.add_product(product, 2)
    order = factories.create_order(
        basket=basket,
        user=user,
        guest_email="" if user else who.email,
        shipping_address=make(
            "order.ShippingAddress", **postal(who), phone_number=who.phone, notes=f"Ring for {who.name}"
        ),
        billing_address=make("order.BillingAddress", **postal(who)),
    )
    basket.submit()
    for status in ("Being processed", "Complete")[: order.pk % 3]:
        order.set_status(status)
    order.notes.create(user=clerk, note_type="Info", message=f"{who.name} called: leave it at {who.street}.")
    kind, _ = get_model("payment", "SourceType").objects.get_or_create(name="Credit Card")
    source = order.sources.create(source_type=kind, currency="USD", reference=fake.bothify("ch_????########"))
    source.allocate(order.total_incl_tax, reference=source.reference, status="Accepted")
    return order


def customer(number, products, clerk):
    who = people.person()
    user = account(who, username=get_class("customer.forms", "generate_username")())
    product = products[number % len(products)]
    home = make("address.UserAddress", user=user, **postal(who), phone_number=who.phone)
    order = place_order(who, user, product, clerk)
    style = "<style>" + "td { padding: 0; color: #333 }\n" * 200 + "</style>"
    make(
        "communication.Email",
        user=user,
        email=who.email,
        subject=f"Confirmation of order {order.number}",
        body_text=f"Hello {who.name},\n\nWe are sending your order to:\n"
        + "\n".join(home.active_address_fields()),
        body_html=f"<html>{style}<p>Hello <b>{who.first}</b> {who.last},</p><p>{who.street}</p></html>",
    )
    if number % 4 == 0:
        review = {"score": 4, "title": "Good read", "body": f"Arrived early. Thanks! {who.name}", "status": 1}
        make("reviews.ProductReview", product=product, user=user, **review)
        make("wishlists.WishList", owner=user, name=f"{who.name}'s birthday").add(product)
        make("communication.Notification", recipient=user, subject="Back in stock", body=f"Dear {who.name}")
        make("analytics.UserSearch", user=user, query="desk")
        card = get_model("payment", "Bankcard")
        card(
            user=user, name=who.name, number=fake.credit_card_number("visa16"), expiry_date=date(2031, 1, 31)
        ).save()
        LogEntry.objects.log_actions(clerk.pk, [home], ADDITION, [{"added": {}}])
    if number % 10 == 0:
        guest = people.person()
        place_order(guest, None, product, clerk)
        make("customer.ProductAlert", product=product, email=guest.email)
        review = {"score": 2, "title": "Too small", "body": "Not as pictured.", "status": 1}
        make("reviews.ProductReview", product=product, name=guest.name, email=guest.email, **review)
        Client().force_login(user)


@transaction.atomic
def fill():
    call_command("oscar_populate_countries", verbosity=0)
    clerk = account(people.person(), is_staff=True, is_superuser=True)
    products = catalogue()
    make("partner.PartnerAddress", partner=products[0].stockrecords.get().partner, **postal(people.person()))
    for number in range(CUSTOMERS):
        customer(number, products, clerk)
    people.save(settings.FILES)
