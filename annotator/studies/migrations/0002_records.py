"""Empty: other apps' migrations depend on this name."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]
