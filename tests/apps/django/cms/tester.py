from cms.fill import article
from cms.home.models import BlogPage
from django.contrib.auth import get_user_model
from django.core.management import call_command


def add_records():
    """What a tester does on the copy: a new article, every old one rolled back, and a search."""
    chief = get_user_model().objects.get(is_superuser=True)
    for page in BlogPage.objects.all():
        first = page.revisions.earliest("created_at").as_object()
        assert (first.title, first.slug, first.byline) == (page.title, page.slug, page.byline)
        first.save_revision(user=chief).publish(user=chief)
    article("Made on the copy", chief, "", "It works.")
    call_command("update_index", verbosity=0)
    assert [page.title for page in BlogPage.objects.search("returns")] == ["Our returns policy"]
