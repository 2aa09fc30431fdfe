# The Neo4j release that cda pins, for those who prefer Docker to cda's private server. See docs/neo4j.md.
services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    volumes:
      - graph:/data
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters, with no slash}"
      NEO4J_server_memory_heap_max__size: "${CDA_HEAP:-4g}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
    healthcheck:
      # cypher-shell reads its login from these variables. They are set for it alone, because the image
      # takes the container's NEO4J_ variables for server settings.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"
      interval: 15s
      timeout: 15s
      start_period: 60s
      retries: 5

volumes:
  graph:
