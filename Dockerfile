FROM python:3.11-slim

ARG EXTRAS=""
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY coordinator /src/coordinator
COPY planpact /src/planpact
COPY providers /src/providers
COPY shared /src/shared
COPY templates /src/templates
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src${EXTRAS}" \
    && useradd --create-home --uid 10001 planpact \
    && install --directory --owner planpact --mode 700 /data

USER planpact
WORKDIR /home/planpact
CMD ["planpact", "serve", "coordinator"]
