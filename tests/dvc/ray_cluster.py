"""Run as a script: a Ray cluster of two nodes on loopback, each declaring one core and one GPU.

It prints its address. A line of input kills the second node, and the end of input stops the rest.
"""

import os
import sys

from pageqa.running.cluster import LOCAL_SETTINGS, SMALLEST_OBJECT_STORE, without_api_server

if __name__ == "__main__":
    os.environ.update(LOCAL_SETTINGS)
    from ray.cluster_utils import Cluster

    cluster, nodes = Cluster(), []
    with without_api_server():
        for name in ("head", "second"):
            os.environ["TEST_NODE"] = name
            size = {"num_cpus": 1, "num_gpus": 1, "object_store_memory": SMALLEST_OBJECT_STORE}
            nodes.append(cluster.add_node(**size))
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(nodes[1], allow_graceful=False)
    cluster.shutdown()
