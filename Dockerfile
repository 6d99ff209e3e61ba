FROM python:3.13-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN python -m venv /opt/toolcut && /opt/toolcut/bin/pip install --no-cache-dir '/source[postgres]'

FROM python:3.13-slim
COPY --from=build /opt/toolcut /opt/toolcut
RUN useradd --system --uid 10001 toolcut && install -d -o toolcut -m 700 /state
ENV PATH=/opt/toolcut/bin:$PATH TOOLCUT_HOME=/state
USER 10001
WORKDIR /config
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=3); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["toolcut"]
CMD ["serve", "toolcut.yaml", "--http", "0.0.0.0:8000"]
