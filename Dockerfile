FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/onceward \
    && /opt/onceward/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home onceward
COPY --from=build /opt/onceward /opt/onceward
ENV PATH=/opt/onceward/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
EXPOSE 8080
CMD ["onceward", "api", "--host", "0.0.0.0"]
