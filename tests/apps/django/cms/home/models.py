from django.db import models
from modelcluster.fields import ParentalKey
from wagtail import blocks
from wagtail.contrib.forms.models import AbstractEmailForm, AbstractFormField
from wagtail.fields import StreamField
from wagtail.models import Page
from wagtail.search import index


class BlogPage(Page):
    template = "home/page.html"
    byline = models.CharField(max_length=100, blank=True)
    intro = models.CharField(max_length=250, blank=True)
    body = StreamField([("heading", blocks.CharBlock()), ("paragraph", blocks.RichTextBlock())], blank=True)
    content_panels = (*Page.content_panels, "byline", "intro", "body")
    search_fields = (*Page.search_fields, index.SearchField("byline"), index.SearchField("body"))


class FormField(AbstractFormField):
    page = ParentalKey("FormPage", on_delete=models.CASCADE, related_name="form_fields")


class FormPage(AbstractEmailForm):
    template = landing_page_template = "home/page.html"
    content_panels = (*Page.content_panels, "form_fields", "to_address")
