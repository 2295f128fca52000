"""Oscar and Wagtail on masked copies of their own databases."""

from collections import Counter

import pytest

from tests.apps.applications import OSCAR, WAGTAIL
from tests.apps.browser import Browser
from tests.apps.copies import PASSWORD, Copy
from tests.rig import rows


@pytest.mark.parametrize("application", [OSCAR, WAGTAIL], ids=["oscar", "wagtail"])
def test_an_application_runs_on_its_copy(rig, gate, subtests, application):
    copy = Copy(application, rig, gate)
    copy.make_and_search(subtests)
    with subtests.test("saved records validate"):
        assert new_faults(copy) == {}
    copy.edit_policy()
    copy.gate("copy")
    with subtests.test("every account takes the staging password"):
        assert application.validate(rig.source)["refused"] and not application.validate(copy.url)["refused"]
    with subtests.test("a tester logs in and uses it"):
        {OSCAR: use_the_shop, WAGTAIL: use_the_journal}[application](copy)
    with subtests.test("new records can be made"):
        application.manage(copy.url, "migrate", "--check")
        application.call(copy.url, "tester", "add_records")


def test_the_shop_runs_on_a_twentieth_of_its_customers(rig, gate):
    copy = Copy(OSCAR, rig, gate)
    copy.draft()
    copy.edit_policy(subset={"auth_user": {"percent": 5}})
    copy.gate("copy")
    everybody, kept = rig.both("SELECT id FROM auth_user WHERE NOT is_staff")
    assert 0 < len(kept) < len(everybody) / 10
    orders = "SELECT number FROM order_order WHERE user_id = ANY(%s) ORDER BY id"
    customers = [[number for (number,) in kept]]
    assert rows(rig.target, orders, customers) == rows(rig.source, orders, customers) != []
    assert rig.same("SELECT id FROM catalogue_product ORDER BY id")
    assert copy.leaks() == [] and new_faults(copy) == {}
    use_the_shop(copy)
    OSCAR.call(copy.url, "tester", "add_records")


def new_faults(copy):
    before, after = (copy.application.validate(url)["faults"] for url in (copy.rig.source, copy.url))
    return Counter(after) - Counter(before)


def use_the_shop(copy):
    [(staff,)] = rows(copy.url, "SELECT email FROM auth_user WHERE is_staff")
    [(user, email, number, status, address, surname)] = rows(
        copy.url,
        """SELECT u.id, email, number, status, a.id, a.last_name FROM auth_user u
        JOIN order_order o ON o.user_id = u.id JOIN address_useraddress a ON a.user_id = u.id
        ORDER BY u.id IN (SELECT owner_id FROM wishlists_wishlist) DESC LIMIT 1""",
    )
    with OSCAR.serving(copy.url) as site:
        customer, clerk, newcomer = Browser(site), Browser(site), Browser(site)
        assert "Kitchen" in customer.get("/catalogue/")
        product = customer.get("/catalogue/blue-widget_1/")
        assert "Blue Widget is made to last" in product
        reviews = rows(copy.url, "SELECT title FROM reviews_productreview WHERE product_id = 1")
        assert not reviews or any(title in product for (title,) in reviews)
        assert "Our returns policy" in customer.get("/returns/")

        login = {"login-username": email, "login-password": PASSWORD, "login_submit": "1"}
        customer.submit("/accounts/login/", **login)
        order = customer.get(f"/accounts/orders/{number}/")
        assert surname in order and status in order
        for page in ("profile", "addresses", "emails", "wishlists", "notifications/inbox"):
            customer.get(f"/accounts/{page}/")
        for form in (f"/accounts/addresses/{address}/", "/accounts/profile/edit/"):
            customer.submit(form)
            assert customer.path != form  # a form that is refused is shown again

        clerk.submit("/dashboard/login/", username=staff, password=PASSWORD)
        assert "Credit Card" in clerk.get(f"/dashboard/orders/{number}/")
        for page in (
            "",
            "orders/",
            "users/",
            f"users/{user}/",
            "reviews/",
            "catalogue/",
            "vouchers/",
            "partners/",
        ):
            clerk.get(f"/dashboard/{page}")
        clerk.get("/admin/")

        passwords = dict.fromkeys(["registration-password1", "registration-password2"], "a new password")
        newcomer.submit(
            "/accounts/login/",
            registration_submit="1",
            **passwords,
            **{"registration-email": "new@example.com"},
        )
        assert "new@example.com" in newcomer.get("/accounts/profile/")


def use_the_journal(copy):
    [(chief,)] = rows(copy.url, "SELECT username FROM auth_user WHERE is_superuser")
    pages = rows(copy.url, "SELECT id, slug, title FROM wagtailcore_page WHERE depth = 3 ORDER BY id")
    with WAGTAIL.serving(copy.url) as site:
        tester = Browser(site)
        policy = tester.get("/our-returns-policy/")
        assert "Our returns policy" in policy and "In brief" in policy and "You have thirty days." in policy
        for _, slug, title in pages:
            assert title in tester.get(f"/{slug}/")
        answers = {"your_name": "A", "email": "a@example.com", "where_do_you_live": "B", "message": "C"}
        assert "Thank you" in tester.submit("/contact/", **answers)

        tester.submit("/admin/login/", username=chief, password=PASSWORD)
        for number, _, title in [*pages[:3], pages[-1]]:
            assert title in tester.get(f"/admin/pages/{number}/edit/")
            assert "Published" in tester.get(f"/admin/pages/{number}/history/")
        assert "a@example.com" in tester.get(f"/admin/forms/submissions/{pages[-1][0]}/")
        for page in (
            "",
            "users/",
            "documents/",
            "images/",
            "redirects/",
            "reports/site-history/",
            "reports/workflow/",
        ):
            tester.get(f"/admin/{page}")
        tester.submit("/admin/users/edit/2/")
        assert tester.path == "/admin/users/"
