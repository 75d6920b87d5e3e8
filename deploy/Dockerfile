# From the repository's root: docker build -f deploy/Dockerfile -t firstcheck:0.3.0 .
FROM python:3.14-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY protos protos
COPY index_builder index_builder
COPY services services
COPY clients clients
RUN python -m venv /opt/firstcheck && /opt/firstcheck/bin/pip install --no-cache-dir --only-binary :all: -c constraints.txt .

FROM python:3.14-slim
COPY --from=build /opt/firstcheck /opt/firstcheck
ENV PATH=/opt/firstcheck/bin:$PATH HF_HOME=/tmp/huggingface
USER 10001:10001
EXPOSE 50051 8080 9090
ENTRYPOINT ["firstcheck"]
CMD ["--help"]
