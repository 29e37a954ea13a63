"""A large service that nobody wrote with tools in mind."""

import json
import re

import grpc
import pytest
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from jsonschema import Draft202012Validator

from support.temporal import WORKFLOWS, eventually
from support.workspace import TOO_LARGE


@pytest.fixture(scope="module")
def unary_methods(temporal_url):
    """As grpcio's reflection client sees them."""
    with grpc.insecure_channel(temporal_url.removeprefix("http://")) as channel:
        pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
        methods = pool.FindServiceByName(WORKFLOWS).methods
        return {method.name: method for method in methods if not (method.client_streaming or method.server_streaming)}


@pytest.fixture(scope="module")
def validated():
    """Schemas that have passed. Most stop growing after a few levels, and the validator is slow."""
    return set()


@pytest.mark.parametrize("depth", range(1, 11))
def test_every_method_derives_or_is_refused_as_too_large(workspace, temporal_url, unary_methods, validated, depth):
    workspace.configure(engine=temporal_url)
    names = list(unary_methods)
    workspace.toolset(WORKFLOWS, *names, discovered_method_names=names, schema_configuration={"with_max_depth": depth})
    done = workspace.run("tools", "tools", "--format", "json", status=None)
    tools = json.loads(done.stdout)
    too_large = re.findall(TOO_LARGE, done.stderr)

    assert done.returncode == (1 if too_large else 0)
    assert len(tools) + len(too_large) == len(unary_methods) > 100
    assert len({tool["name"] for tool in tools}) == len(tools)
    for tool, name in zip(tools, (name for name in names if name not in too_large), strict=True):
        schema = tool["input_schema"]
        assert re.fullmatch(r"[A-Za-z]\w{0,63}", tool["name"])
        assert tool["description"]
        assert schema["type"] == "object"
        assert set(schema["properties"]) == set(unary_methods[name].input_type.fields_by_name)
        if (text := json.dumps(schema)) not in validated:
            Draft202012Validator.check_schema(schema)
            validated.add(text)


def test_a_started_workflow_is_listed(workspace, temporal_url):
    workspace.configure(engine=temporal_url)
    workspace.toolset(WORKFLOWS, "StartWorkflowExecution", "ListWorkflowExecutions", "DescribeWorkflowExecution")
    request = {
        "namespace": "default",
        "workflow_id": "voyage",
        "workflow_type": {"name": "Sail"},
        "task_queue": {"name": "harbor"},
        "request_id": "first",
        "workflow_run_timeout": "1h30m",
        "memo": {"fields": {"port": {"data": "T3Nsbw=="}}},
    }
    Draft202012Validator(workspace.tools()["WorkflowService_StartWorkflowExecution"]["input_schema"]).validate(request)
    execution = {"workflow_id": "voyage", "run_id": workspace.call("StartWorkflowExecution", request)["run_id"]}

    query = {"namespace": "default", "query": "WorkflowId = 'voyage'"}
    [listed] = eventually(lambda: workspace.call("ListWorkflowExecutions", query).get("executions"))
    assert listed["execution"] == execution
    assert listed["status"] == "WORKFLOW_EXECUTION_STATUS_RUNNING"
    assert listed["memo"] == request["memo"]
    described = workspace.call("DescribeWorkflowExecution", {"namespace": "default", "execution": execution})
    assert described["execution_config"]["workflow_run_timeout"] == "5400s"


def test_not_found_comes_with_its_typed_detail(workspace, temporal_url):
    workspace.configure(engine=temporal_url)
    workspace.toolset(WORKFLOWS, "DescribeNamespace")
    error = workspace.call("DescribeNamespace", {"namespace": "nope"}, status=1)["error"]
    assert (error["code"], error["status"]) == (5, "NOT_FOUND")
    assert error["details"] == [
        {"@type": "type.googleapis.com/temporal.api.errordetails.v1.NamespaceNotFoundFailure", "namespace": "nope"}
    ]


def test_an_endless_stream_is_left_and_says_so(workspace, temporal_url):
    workspace.configure(engine=temporal_url)
    workspace.toolset("grpc.health.v1.Health", "Watch")
    result = workspace.call("Watch", {})
    assert result["messages"] == [{"status": "SERVING"}]
    assert "after 5 seconds" in result["stopped_early"]


def test_init_writes_a_workspace_that_is_clean_and_works(workspace, temporal_url):
    advice = workspace.run("init", "temporal", temporal_url).stderr
    assert workspace.check("--deny-warnings") == []
    workspace.run("fmt", "--check")

    # Temporal declares no method free of side effects, so a read waits until the advice is followed.
    assert "--yes" in workspace.run("call", "temporal", "ListNamespaces", status=1).stderr
    workspace.write("toolset.toml", "\n".join(line for line in advice.splitlines() if line.startswith("  ")))
    workspace.run("trust", "--yes")
    namespaces = json.loads(workspace.run("call", "temporal", "ListNamespaces").stdout)["namespaces"]
    assert "default" in [namespace["namespace_info"]["name"] for namespace in namespaces]
