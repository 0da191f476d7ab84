# Not yet built or run. See docs/server.md.
FROM python:3.11-slim
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . && useradd --create-home codealoud && install -d -o codealoud /data
USER codealoud
WORKDIR /data
ENV CODEALOUD_HOME=/data HF_HOME=/data/models
VOLUME /data
ENTRYPOINT ["codealoud"]
CMD ["start", "--host", "0.0.0.0"]
