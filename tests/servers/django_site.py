"""A small Django REST Framework site. Its own Python runs it: `django_site.py FOLDER PORT PASSWORD`."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

FOLDER, PORT, PASSWORD = sys.argv[1:]
APPS = ("auth", "contenttypes", "sessions")
settings.configure(
    SECRET_KEY=PASSWORD * 4,
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER}/site.db"}},
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in APPS), "rest_framework", "drf_spectacular"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    REST_FRAMEWORK={
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
        "PAGE_SIZE": 10,
    },
)
django.setup()


def build_site():
    """Its URLs. Models and views can be imported only after the set-up."""
    from django.contrib.auth.models import User
    from django.contrib.sessions.models import Session
    from django.db import connection, models
    from django.http import JsonResponse
    from django.urls import include, path
    from drf_spectacular.views import SpectacularJSONAPIView
    from rest_framework import routers, serializers, viewsets
    from rest_framework.decorators import api_view
    from rest_framework.response import Response

    class Device(models.Model):
        name = models.CharField(max_length=80)
        config = models.JSONField(default=dict)

        class Meta:
            app_label = "site"

    class DeviceSerializer(serializers.ModelSerializer):
        class Meta:
            model = Device
            fields = ("id", "name", "config")

    class Devices(viewsets.ModelViewSet):
        queryset = Device.objects.order_by("id")
        serializer_class = DeviceSerializer

    @api_view()
    def echo(request):
        """What a careless debugging view shows."""
        return Response({"user": request.user.username, "sent": request.headers.get("Cookie")})

    def end_sessions(request):
        return JsonResponse({"ended": Session.objects.all().delete()[0]})

    with connection.schema_editor() as editor:
        editor.create_model(Device)
    User.objects.create_user("ops", password=PASSWORD)
    router = routers.SimpleRouter()
    router.register("devices", Devices)
    return [
        path("api/", include(router.urls)),
        path("api/echo/", echo),
        path("end-sessions/", end_sessions),
        path("schema/", SpectacularJSONAPIView.as_view()),
        path("", include("rest_framework.urls")),
    ]


urlpatterns = []
call_command("migrate", verbosity=0)
urlpatterns += build_site()
call_command("runserver", f"127.0.0.1:{PORT}", "--noreload", "--skip-checks")
