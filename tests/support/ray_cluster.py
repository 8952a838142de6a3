"""A real Ray cluster of two nodes that stays on the loopback interface.

It prints its address, then executes one command per line of stdin, and stops at end of input.
"""

import json
import secrets
import sys
import time


def build_environment(temporary_directory):
    """Return the variables for the cluster and its drivers. Ray reads them at import."""
    return {
        "RAY_USAGE_STATS_ENABLED": "0",
        # Despite its name, on any system: take 127.0.0.1 as this machine's address, where Ray
        # would find one by connecting a socket to a public DNS server.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_TMPDIR": temporary_directory,
        "RAY_memory_monitor_refresh_ms": "0",
    }


def list_connected_hosts():
    import psutil  # vendored by Ray

    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    hosts = set()
    for process in processes:
        try:
            for connection in process.net_connections():
                hosts.update(
                    endpoint.ip for endpoint in (connection.laddr, connection.raddr) if endpoint
                )
        except psutil.NoSuchProcess:
            continue
    return sorted(host.removeprefix("::ffff:") for host in hosts)


def kill_node(cluster, node):
    """Kill `node`. Its workers are suspended first, so that it fails with a unit in progress."""
    import psutil

    workers = psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True)
    for worker in workers:
        worker.suspend()
    try:
        print(json.dumps("hanging"), flush=True)
        time.sleep(3)
    finally:
        for worker in workers:
            worker.kill()
    cluster.remove_node(node, allow_graceful=False)


def main():
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with the dashboard and usage statistics off, this process asks the metadata addresses
    # of three clouds which one it is on, and reports that statistics are off. Tasks do not need it.
    assert callable(Node.start_api_server)
    Node.start_api_server = lambda *args, **kwargs: None
    # With the count given, Ray does not look for TPUs, about which it would ask Google's address.
    node_options = {
        "node_ip_address": "127.0.0.1",
        "resources": {"TPU": 0},
        "include_log_monitor": False,
    }
    cluster = Cluster()
    try:
        cluster.add_node(**node_options, include_dashboard=False, no_monitor=True)
        second_node = cluster.add_node(**node_options)
        print(json.dumps(cluster.address), flush=True)
        for command in sys.stdin:
            if command.strip() == "kill_node":
                kill_node(cluster, second_node)
            else:
                print(json.dumps(list_connected_hosts()), flush=True)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main()
