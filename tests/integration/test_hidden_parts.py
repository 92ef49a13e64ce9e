"""One bad rank, GPU, pair or launch among good ones, and data that goes wrong late. Real MPI, simulated GPUs."""
import pytest

PROGRAM = """
suites: [{name: burn, command: ./burn, %s metrics: {gflops: {pattern: '([0-9.]+) Gflop', better: higher %s}}}]
matrix: {memory: host, tasks_per_node: %d, cpu_bind: none}
"""
LIMIT = "limits: [{metric: gflops, min: 45000}]"


def burn(user, body, code, options="", ranks=1, keys="", take="", limit=LIMIT):
    user.write("burn", f'#!/bin/bash\nRANK=$OMPI_COMM_WORLD_RANK; echo >>~/count; LAUNCH=$(wc -l <~/count)\n{body}\n')
    user.write("count", "")
    return user.run(PROGRAM % (keys, take, ranks) + limit, options, code)


@pytest.mark.parametrize("suite, benchmark_name", [("mpi", "latency"), ("mpi", "bandwidth"), ("mpi", "bidirectional"), ("ipc", "accumulate")])
def test_data_that_is_right_only_on_first_use_fails(user, suite, benchmark_name):
    report = user.run(f"suites: {suite}\nbenchmarks: {benchmark_name}\nmatrix: {{memory: host, tasks_per_node: 2}}", code=1,
                      TEST_FAULT="corrupt,0,reuse")
    assert report.outcomes() == {suite: "wrong-result"}


def test_one_slow_pair_misses_a_limit_that_the_mean_meets(user):
    matrix = ("suites: mpi\nbenchmarks: latency\nsizes: 8B\nprecision: 50%\nmatrix: {memory: host, tasks_per_node: 4, cpu_bind: none}\n"
              "limits: [{benchmark: latency, size: 8B, max_latency: 25 ms}]")
    user.write("hosts", "localhost slots=4\n")
    report = user.run(matrix, "--hostfile hosts", code=1, TEST_FAULT="slow,3,send")
    [point] = report.result("mpi")["points"]
    assert point["time_us"] < 25_000 < max(part["value"] for part in point["parts"])
    evidence = report.result("mpi")["findings"][0]["evidence"]
    assert "the pair rank" in evidence and "rank 3 on" in evidence and "rank 0" not in evidence


def test_the_worst_rank_of_a_program_counts_whoever_prints_last(user):
    burn(user, "if ((RANK == 0)); then echo 5000 Gflop; else sleep 0.2; echo 50000 Gflop; fi", code=1, ranks=2)
    assert "Found 5,000 on rank 0 on" in user.output


def test_each_rank_that_reports_must_report_success(user):
    body = "echo 50000 Gflop; ((RANK == 0)) || echo OK"
    report = burn(user, body, code=1, ranks=2, keys="success: OK,")
    assert "of rank 0 on" in report.result("burn")["findings"][0]["evidence"]
    burn(user, body, code=0, ranks=2, keys="success: OK, reported_by: any-rank,")


def test_each_gpu_that_one_process_prints_counts(user):
    burn(user, "echo GPU 1: 25000 Gflop; echo GPU 0: 51000 Gflop", code=1)
    assert 'Found 25,000 on "GPU 1"' in user.output


def test_values_on_both_sides_of_a_limit_need_a_rule(user):
    body = "echo 100 Gflop; echo 50000 Gflop"
    burn(user, body, code=3)
    assert "give the metric `take: last`" in user.output
    for take, code in (("last", 0), ("worst", 1), ("mean", 1)):
        burn(user, body, code, take=", take: " + take)


def test_a_gpu_that_slows_down_once_hot_fails(user):
    hot = "echo $((LAUNCH > 5 ? 25000 : 51000)) Gflop"
    burn(user, hot, code=1, options="--repeat 9")
    assert "MISSED 1 of 1" in user.output and "Found 25,000" in user.output
    assert burn(user, hot, code=1, options="--repeat 9", limit="").outcomes() == {"burn": "slowed-over-time"}


def test_a_lone_spike_is_measured_again_and_counted(user):
    burn(user, "echo $((LAUNCH == 1 ? 25000 : 51000)) Gflop", code=0)
    assert "met but for 1 spike" in user.output and "missed in 1 of 3 launches" in user.output


def test_ipc_opens_its_peers_although_mpi_splits_the_node(login, mpich):
    login.write("matrix.yaml", "suites: ipc\nsizes: 1KiB\nenv: {split: {MPIR_CVAR_NOLOCAL: 1}}\n"
                "matrix: {tasks_per_node: 2, gpus_per_task: 1, env: split}")
    login.in_job("salloc -N1 --exclusive --gres=gpu:4", f"launchmatrix run matrix.yaml --worker {mpich}", code=1)
    assert login.report().outcomes() == {"ipc": "ipc-cgroup-isolation"}
