[ -x "$TOOLS/django/bin/django-admin" ] || {
  uv venv -q --clear "$TOOLS/django" && uv pip install -q -p "$TOOLS/django" 'django==5.2.*' djangorestframework drf-spectacular
}
