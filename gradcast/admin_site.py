from django.contrib import admin
from django.contrib.admin.apps import AdminConfig
from django.utils.translation import gettext_lazy as _

# What the admin tells screen readers, and Django's own Chinese catalogue lacks.
_UNTRANSLATED_IN_DJANGO = (_("Model name"), _("Add link"), _("Change or view list link"))


class RecordsAdminSite(admin.AdminSite):
    site_header = site_title = "Gradcast"
    index_title = _("Records and rules")


class RecordsAdminConfig(AdminConfig):
    default_site = "gradcast.admin_site.RecordsAdminSite"
