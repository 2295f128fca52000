"""The models of a fork of Oscar's order app, as they stand in each of five releases."""

import os

from django.conf import settings
from django.db import models
from oscar.apps.order.abstract_models import AbstractOrder

RELEASE = int(os.environ["APP_RELEASE"])


class Order(AbstractOrder):
    # Django fills these in for the rows that it finds, and then drops their defaults.
    priority = (models.SmallIntegerField if RELEASE < 4 else models.BigIntegerField)(default=3)
    channel = models.CharField(max_length=10 if RELEASE < 4 else 40, default="web")
    if RELEASE < 3:
        gift_message = models.CharField(max_length=200, blank=True)
    else:
        dedication = models.CharField(max_length=200, blank=True)
    if RELEASE < 5:
        is_wrapped = models.BooleanField(default=False)

    class Meta(AbstractOrder.Meta):
        if RELEASE >= 4:
            indexes = (models.Index(fields=["channel", "-date_placed"], name="order_by_channel"),)
            constraints = (models.CheckConstraint(condition=models.Q(priority__gt=0), name="has_priority"),)


class _Referral(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    if RELEASE < 3:
        friend_name = models.CharField(max_length=100)
    else:
        who = models.CharField(max_length=100)
    friend_email = models.EmailField(unique=RELEASE >= 4)
    if RELEASE >= 4:
        watchers = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="+")

    class Meta:
        abstract = True


if 2 <= RELEASE < 5:

    class Referral(_Referral):
        pass


if RELEASE >= 5:

    class Invitation(_Referral):
        pass


from oscar.apps.order.models import *  # noqa: E402, F403
