# Build from the repository's root: docker build -f docker/Dockerfile .
# Z3's wheel for arm64 needs glibc 2.38, which Debian has from trixie on.
FROM python:3.11-slim-trixie AS build
RUN python -m venv /opt/loopwright
COPY requirements.txt /source/
RUN /opt/loopwright/bin/pip install --no-cache-dir -r /source/requirements.txt
COPY pyproject.toml /source/
COPY config /source/config
COPY games /source/games
COPY scoring /source/scoring
RUN /opt/loopwright/bin/pip install --no-cache-dir --no-deps /source

FROM python:3.11-slim-trixie
COPY --from=build /opt/loopwright /opt/loopwright
RUN useradd --uid 10001 --create-home loopwright && install -d -o loopwright -m 700 /data
ENV PATH=/opt/loopwright/bin:$PATH LOOPWRIGHT_DATA=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/loopwright
VOLUME /data
EXPOSE 8000
CMD ["loopwright", "serve", "--host", "0.0.0.0"]
