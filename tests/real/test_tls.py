"""Certificates are verified, and a refusal says which check failed."""

import ssl
from ipaddress import ip_address

import pytest
from cryptography.x509 import DNSName, IPAddress

from support.authority import Authority
from support.relay import Relay
from support.workspace import marks

LOOPBACK = IPAddress(ip_address("127.0.0.1"))
ELSEWHERE = DNSName("engine.test")
CA = 'ca = "ca.pem"'


@pytest.fixture(autouse=True)
def authority(workspace):
    authority = Authority("Harbor CA")
    workspace.write("ca.pem", authority.pem)
    workspace.toolset("harbor.v1.Types", "Plain")
    return authority


def assert_works(workspace):
    assert workspace.check("--deny-warnings") == []
    assert workspace.call("Plain", {"text": "ahoy"}) == {"text": "ahoy"}


def refusal(workspace, server):
    """What `check` says. A call must fail too, and the key must never have arrived."""
    findings = workspace.check(status=2)
    assert marks(findings) == [("engine-unreachable", "engine")]
    workspace.run("call", "tools", "Plain", status=2)
    assert server.doorman.admitted == []
    return findings[0]["message"]


@pytest.mark.parametrize("scheme", ["https://", ""])
def test_a_private_authority_in_the_settings(workspace, serve, authority, scheme):
    server = serve(credentials=authority.credentials(LOOPBACK))
    workspace.configure(engine=f"{scheme}127.0.0.1:{server.port}", settings=CA)
    assert_works(workspace)


def test_a_private_authority_in_the_environment(workspace, serve, authority):
    workspace.environment["SSL_CERT_FILE"] = str(workspace.root / "ca.pem")
    workspace.configure(engine=serve(credentials=authority.credentials(LOOPBACK)).url)
    assert_works(workspace)


def test_the_authority_setting_names_what_the_certificate_must_prove(workspace, serve, authority):
    server = serve(credentials=authority.credentials(ELSEWHERE))
    workspace.configure(engine=server.url, settings=f'{CA}\nauthority = "engine.test"')
    assert_works(workspace)


def test_a_proxy_that_negotiates_no_alpn(workspace, serve, authority):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(workspace.write("proxy.pem", b"".join(authority.issue(LOOPBACK)).decode()))
    with Relay(serve().port, tls) as proxy:
        workspace.configure(engine=proxy.url, settings=CA)
        assert_works(workspace)


def test_an_unknown_authority_is_refused(workspace, serve, authority):
    server = serve(credentials=authority.credentials(LOOPBACK))
    workspace.environment["SSL_CERT_FILE"] = str(workspace.write("roots.pem", Authority("Public CA").pem))
    workspace.configure(engine=server.url)
    message = refusal(workspace, server)
    assert "UnknownIssuer" in message
    assert "`ca`" in message


def test_the_setting_replaces_the_systems_roots(workspace, serve):
    public = Authority("Public CA")
    server = serve(credentials=public.credentials(LOOPBACK))
    workspace.environment["SSL_CERT_FILE"] = str(workspace.write("roots.pem", public.pem))
    workspace.configure(engine=server.url, settings=CA)
    assert "UnknownIssuer" in refusal(workspace, server)


def test_a_wrong_name_is_refused(workspace, serve, authority):
    server = serve(credentials=authority.credentials(ELSEWHERE))
    workspace.configure(engine=server.url, settings=CA)
    message = refusal(workspace, server)
    assert "not valid for name" in message
    assert "engine.test" in message
    assert "`authority`" in message


def test_an_expired_certificate_is_refused(workspace, serve, authority):
    server = serve(credentials=authority.credentials(LOOPBACK, days_left=-1))
    workspace.configure(engine=server.url, settings=CA)
    message = refusal(workspace, server)
    assert "expired" in message
    assert "`ca`" not in message


def test_tls_to_a_plaintext_port_suggests_http(workspace, serve):
    server = serve()
    workspace.configure(engine=f"https://127.0.0.1:{server.port}", settings=CA)
    assert "`http://`" in refusal(workspace, server)


def test_plaintext_to_a_tls_port_suggests_https(workspace, serve, authority):
    server = serve(credentials=authority.credentials(LOOPBACK))
    workspace.configure(engine=f"http://127.0.0.1:{server.port}")
    assert "`https://`" in refusal(workspace, server)
