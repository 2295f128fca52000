"""What a storefront and a back office ask of Vendure's two GraphQL APIs."""

import json
import re

from tests.apps.browser import Browser


class Client:
    def __init__(self, site, api):
        self._browser, self._path = Browser(site), f"/{api}-api"

    def ask(self, query, *values):
        """The result of its one field. Each `%s` takes a value. An error of either kind fails the test."""
        literals = tuple(re.sub(r'"(\w+)":', r"\1:", json.dumps(value)) for value in values)
        answer = self._browser.post_json(self._path, {"query": query % literals})
        assert "errors" not in answer, answer["errors"]
        [result] = answer["data"].values()
        assert not (isinstance(result, dict) and "errorCode" in result), result
        return result

    def change(self, call, *values, gives="Order"):
        """A mutation whose result is either what it `gives`, or an error."""
        fields = f"... on {gives} {{ {'success' if gives == 'Success' else 'id'} }}"
        return self.ask(
            f"mutation {{ {call} {{ {fields} ... on ErrorResult {{ errorCode message }} }} }}", *values
        )

    def log_in(self, login, password):
        self.change("login(username: %s, password: %s)", login, password, gives="CurrentUser")
        return self

    def buy(self, variant, address, guest=None, message="", card=None):
        self.change("addItemToOrder(productVariantId: %s, quantity: 2)", variant)
        if guest:
            self.change("setCustomerForOrder(input: %s)", guest)
        self.change("setOrderShippingAddress(input: %s)", address)
        self.change("setOrderBillingAddress(input: %s)", address)
        self.change("setOrderCustomFields(input: %s)", {"customFields": {"giftMessage": message}})
        [shipping] = self.ask("{ eligibleShippingMethods { id } }")
        self.change("setOrderShippingMethod(shippingMethodId: %s)", [shipping["id"]])
        self.change('transitionOrderToState(state: "ArrangingPayment")')
        [method] = self.ask("{ eligiblePaymentMethods { code } }")
        return self.change(
            "addPaymentToOrder(input: %s)", {"method": method["code"], "metadata": card or {}}
        )["id"]

    def ship(self, order):
        lines = self.ask("{ order(id: %s) { lines { orderLineId: id quantity } } }", order)["lines"]
        arguments = [{"name": "method", "value": "Ground"}, {"name": "trackingCode", "value": f"TRK-{order}"}]
        parcel = {"lines": lines, "handler": {"code": "manual-fulfillment", "arguments": arguments}}
        made = self.change("addFulfillmentToOrder(input: %s)", parcel, gives="Fulfillment")
        self.change('transitionFulfillmentToState(id: %s, state: "Shipped")', made["id"], gives="Fulfillment")
