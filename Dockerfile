FROM python:3.12-slim
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src && rm -r /src \
    && useradd --uid 10001 --create-home gate
USER gate
ENTRYPOINT ["gate"]
