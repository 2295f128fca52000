from django.contrib.auth import authenticate, get_user_model
from django.forms.models import model_to_dict
from oscar.core.loading import get_class, get_model
from oscar.test import factories
from shop.fill import TITLES, make

Order = get_model("order", "Order")


def order_for(user):
    address = get_model("address", "UserAddress").objects.first()
    fields = model_to_dict(address, ["first_name", "last_name", "line1", "line4", "postcode", "phone_number"])
    shipping = make("order.ShippingAddress", **fields, country=address.country)
    shipping.full_clean()
    basket = make("basket.Basket", owner=user)
    basket.strategy = get_class("partner.strategy", "Default")()
    basket.add_product(get_model("catalogue", "Product").objects.get(title=TITLES[0]))
    return factories.create_order(basket=basket, user=user, shipping_address=shipping)


def add_records():
    """What a tester does on the copy: a saved customer orders again, and an old order moves on."""
    order_for(get_model("address", "UserAddress").objects.first().user)
    Order.objects.filter(status="Being processed").first().set_status("Complete")


def sign_up_and_order():
    order_for(get_user_model().objects.create_user("tester", "tester@example.com", "their own"))


def find_own_order():
    order = authenticate(email="tester@example.com", password="their own").orders.get()
    order.full_clean()
    order.shipping_address.full_clean(exclude=["code"])  # Oscar takes two saved NULLs for duplicates
    assert (order.lines.get().title, order.priority, order.channel) == (TITLES[0], 3, "web")


def trade():
    """What happens in production: a customer orders, and names another in whatever fields the release has."""
    buyer, friend = get_user_model().objects.filter(is_staff=False)[Order.objects.count() % 50 :][:2]
    order = order_for(buyer)
    order.gift_message = order.dedication = f"For {friend.get_full_name()}, with love"
    order.save()
    for name in ("referral_set", "invitation_set"):
        if hasattr(order, name):
            referral = getattr(order, name).model(order=order, friend_email=friend.email)
            referral.friend_name = referral.who = friend.get_full_name()
            referral.save()
