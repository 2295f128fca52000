FROM python:3.12-slim-trixie
# The producer reads the schema with a pg_dump that is at least as new as the server in docker-compose.yml.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client-17 \
    && rm -r /var/lib/apt/lists/*
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[metrics]' && rm -r /src \
    && useradd --uid 10001 --create-home gate
USER gate
ENTRYPOINT ["gate"]
