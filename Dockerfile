FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 GRADCAST_HOME=/data NUMBA_CACHE_DIR=/data/kernels

# LightGBM, which the ensemble trains with, needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -r /var/lib/apt/lists
COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source && rm -r /source \
    && useradd --create-home gradcast && install -d -o gradcast /data

USER gradcast
WORKDIR /home/gradcast
EXPOSE 8000
CMD ["gradcast", "serve", "--host", "0.0.0.0"]
