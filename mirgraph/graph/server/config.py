"""The options of Java, and the text of `neo4j.conf`."""

import sys

from mirgraph.graph.guide import opening_commands
from mirgraph.settings import setting

JAVA_OPTIONS = (
    "-XX:+UseParallelGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-Dfile.encoding=UTF-8",
    # The jars' checksums are verified, which says more than this check would.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    # Commands last for seconds, and the optimising compiler's most thorough work would take a core from them.
    *("-XX:MaxInlineLevel=6", "-XX:InlineSmallCode=1000", "-XX:FreqInlineSize=150", "-XX:-DoEscapeAnalysis"),
    *["-XX:+UseTransparentHugePages"] * (sys.platform == "linux"),
)
BRIEF_JAVA = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m", "-XX:CompileThresholdScaling=0.3")
"""For little work, the optimising compiler does not repay its own. Without it, Java leaves too little room for code."""


def neo4j_conf(bolt: int, http: int) -> str:
    # Browser asks for analytics scripts and fonts from outside even with telemetry off. This policy stops it.
    policy = (
        "default-src 'self'; script-src 'self' 'unsafe-eval' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; font-src 'self' data:; worker-src 'self' blob:; "
        f"connect-src 'self' ws://localhost:{bolt} http://localhost:{bolt}; frame-ancestors 'none'"
    )
    values = {
        "server.default_listen_address": "127.0.0.1",
        "server.default_advertised_address": "localhost",
        "server.bolt.listen_address": f":{bolt}",
        "server.bolt.advertised_address": f":{bolt}",
        "server.http.listen_address": f":{http}",
        "server.http.advertised_address": f":{http}",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        "dbms.security.allow_csv_import_from_file_urls": "false",
        "dbms.security.http_static_content_security_policy_header": policy,
        "browser.remote_content_hostname_whitelist": "localhost",
        "browser.post_connect_cmd": opening_commands(http),
        # Stop in half a second, not ten.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        # Plan a statement once, and not again for each length of its lists.
        "internal.cypher.use_parameter_size": "false",
        "internal.dbms.dump_diagnostics": "false",
        # Keep transaction logs at tens of megabytes, not hundreds.
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.size": "16M",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.checkpoint.interval.time": "20s",
        "server.memory.pagecache.size": setting("PAGE_CACHE") or "512m",
    }
    return "# mirgraph writes this file at each start.\n" + "".join(f"{k}={v}\n" for k, v in values.items())
