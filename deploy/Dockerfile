# From the repository's root: docker build --file deploy/Dockerfile --tag breachclock .
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/breachclock \
    && /opt/breachclock/bin/pip install --no-cache-dir --constraint /source/requirements.txt "/source[s3]"

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --home-dir /var/lib/breachclock --shell /usr/sbin/nologin breachclock \
    && install --directory --owner breachclock --group breachclock --mode 700 /var/lib/breachclock
COPY --from=build /opt/breachclock /opt/breachclock
COPY deploy/healthcheck.py /opt/breachclock/healthcheck.py
ENV PATH=/opt/breachclock/bin:$PATH \
    BREACHCLOCK_DATA_DIR=/var/lib/breachclock \
    XDG_CACHE_HOME=/tmp
USER 10001:10001
WORKDIR /var/lib/breachclock
VOLUME /var/lib/breachclock
EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "/opt/breachclock/healthcheck.py", "127.0.0.1:8000", "database"]
ENTRYPOINT ["breachclock"]
CMD ["serve", "--only", "web", "--host", "0.0.0.0"]
