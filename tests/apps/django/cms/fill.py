"""A journal with editors, revisions, comments, uploads and a contact form, made through Wagtail's models."""

import people
from accounts import account
from cms.home.models import BlogPage, FormField, FormPage
from django.conf import settings
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client
from django.utils.text import slugify
from wagtail.contrib.redirects.models import Redirect
from wagtail.documents.models import Document
from wagtail.images.models import Image
from wagtail.images.tests.utils import get_test_image_file
from wagtail.log_actions import log
from wagtail.models import Comment, Site
from wagtail.rich_text import RichText
from wagtail.users.models import UserProfile

EDITORS, VISITORS = 12, 40
FIELDS = {
    "Your name": "singleline",
    "Email": "email",
    "Where do you live": "singleline",
    "Message": "multiline",
}


def publish(page, user):
    Site.objects.get().root_page.add_child(instance=page)
    page.save_revision(user=user, log_action=True).publish(user=user)
    page.refresh_from_db()
    return page


def article(title, user, byline, text):
    body = [("heading", "In brief"), ("paragraph", RichText(f"<p>{text}</p>"))]
    page = BlogPage(
        title=title, slug=slugify(title), owner=user, byline=byline, intro="From our desk", body=body
    )
    return publish(page, user)


def editor(number, chief):
    who = people.person()
    user = account(who)
    user.groups.add(Group.objects.get(name="Moderators"))
    log(user, "wagtail.create", user=chief)
    UserProfile.objects.create(user=user, avatar=get_test_image_file(f"{who.login}.png"))
    title = f"Meet {who.name}" if number % 3 == 0 else f"Notes on season {number}"
    page = article(title, user, who.name, f"Write to <b>{who.name}</b> at {who.email}.")
    page.intro = "Now with corrections"
    page.save_revision(user=user, log_action=True).publish(user=chief)
    comment = Comment.objects.create(
        page=page, user=chief, text=f"Ask {who.name} about this", contentpath="intro"
    )
    comment.replies.create(user=user, text=f"Call me on {who.phone}")
    comment.log_create(page_revision=page.latest_revision, user=chief)
    if number % 4 == 0:
        page.get_workflow().start(page, user)
    file = ContentFile(b"%PDF-", f"CV_{who.first}{who.last}.pdf")
    Document.objects.create(title=f"CV of {who.name}", file=file, uploaded_by_user=user).tags.add("hiring")
    file = get_test_image_file(f"{slugify(who.last)}-{slugify(who.first)}.png")
    Image.objects.create(title=f"{who.last}, {who.first}", file=file).get_rendition("max-165x165")
    Redirect.add_redirect(f"/team/{slugify(who.name)}", page)
    Client().force_login(user)


def fill():
    chief = account(people.person(), is_staff=True, is_superuser=True)
    article("Our returns policy", chief, "", "You have thirty days.")
    for number in range(EDITORS):
        editor(number, chief)
    fields = [FormField(label=label, field_type=kind) for label, kind in FIELDS.items()]
    form = publish(FormPage(title="Contact", to_address=chief.email, form_fields=fields), chief)
    for who in (people.person() for _ in range(VISITORS)):
        answers = [who.name, who.email, who.street, f"Please ring {who.phone}. Regards, {who.name}"]
        names = [field.clean_name for field in form.get_form_fields()]
        assert Client().post(form.url, dict(zip(names, answers, strict=True))).status_code == 200
    call_command("update_index", verbosity=0)
    people.save(settings.FILES)
