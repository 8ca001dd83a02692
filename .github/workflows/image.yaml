# Publishes ghcr.io/OWNER/REPOSITORY for amd64 and arm64: `latest` from main, and 1.2.3 from the tag v1.2.3.
name: Image

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read
  packages: write

concurrency: image-${{ github.ref }}

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - name: Build the amd64 image
        uses: docker/build-push-action@v7
        with:
          context: .
          load: true
          tags: sidecar
      - name: Check that it publishes a marker
        run: |
          docker run --rm -e PUID=99 -e PGID=100 sidecar demo --seconds 60 2>&1 | tee "$RUNNER_TEMP/demo.log"
          grep -q markers_published "$RUNNER_TEMP/demo.log"
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ secrets.GITHUB_TOKEN }}
      - id: names
        uses: docker/metadata-action@v6
        with:
          # This action puts the name in lower case, which the registry requires.
          images: ghcr.io/${{ github.repository }}
          flavor: latest=false
          tags: |
            type=raw,value=latest,enable={{is_default_branch}}
            type=semver,pattern={{version}}
      - name: Publish both images
        uses: docker/build-push-action@v7
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ steps.names.outputs.tags }}
          labels: ${{ steps.names.outputs.labels }}
