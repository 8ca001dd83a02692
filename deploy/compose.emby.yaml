# The sidecar beside Emby. It reads video through the server, so it needs no media mount.
# Save an API key in deploy/api_key.txt, readable by user 1000, then:
#   docker compose -f deploy/compose.emby.yaml up -d
services:
  emby:
    image: emby/embyserver
    ports: ["8096:8096"]
    volumes:
      - emby-config:/config
      - /path/to/media:/media:ro
    restart: unless-stopped

  sidecar:
    build: ..
    environment:
      SIDECAR_URL: http://emby:8096
      SIDECAR_API_KEY_FILE: /run/secrets/api_key
    secrets: [api_key]
    ports: ["8099:8099"]
    volumes:
      - sidecar-data:/data
    restart: unless-stopped

secrets:
  api_key:
    file: ./api_key.txt

volumes:
  emby-config:
  sidecar-data:
