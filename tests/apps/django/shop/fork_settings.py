from shop.settings import *  # noqa: F403
from shop.settings import INSTALLED_APPS

INSTALLED_APPS[INSTALLED_APPS.index("oscar.apps.order.apps.OrderConfig")] = "forks.order.apps.OrderConfig"
