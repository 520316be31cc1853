"""Who may use each route, tool and action. One that is not named here is refused to everyone.

A rule names people, and their agents go with them. What no agent may do is marked where it is declared:
`human_only` on an action, `gate.person()` in a route.
"""

from typing import Literal

Rule = Literal["public", "member", "owner", "viewer", "approver", "holder"]
"""Anyone; anyone signed in; the owner alone; or at least this role in the workspace that is addressed."""


def _each(rule: Rule, names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


ROUTES: dict[str, Rule] = {
    "/healthz": "public",
    "/signin": "public",
    "/session-worker.js": "public",
    "/static/<path:filename>": "public",
    "/shared/<path:filename>": "public",
    "/.well-known/planpact.json": "public",
    "/.well-known/planpact-keys.json": "public",
    "/nudge": "public",
    "/openapi.json": "public",
    "/signin/passkey": "public",
    # These give nothing without a code, which only /consent makes.
    "/.well-known/oauth-authorization-server": "public",
    "/.well-known/oauth-protected-resource/mcp": "public",
    "/register": "public",
    "/token": "public",
    "/authorize": "member",
    "/consent": "member",
    "/mcp": "member",
    "/metrics": "owner",
    "/stuck": "owner",
    "/": "member",
    "/account": "member",
    "/me": "member",
    "/new": "member",
    "/build": "member",
    "/wares": "member",
    "/tools": "member",
    "/tools/<name>": "member",
    "/actions/<name>": "member",
    "/visit/<name>": "owner",
    "/sites/<site>/tools": "owner",
    "/sites/<site>/tools/<name>": "owner",
    "/sites/<site>/w/<item>/tools": "owner",
    "/sites/<site>/w/<item>/tools/<name>": "owner",
    "/sites/<site>/w/<item>/decision": "owner",
    # A bundled site asks about a ticket or session that it was shown. Without a live one, it learns nothing.
    "/visits": "public",
    "/w/<stream>": "viewer",
    "/w/<stream>/view": "viewer",
    "/w/<stream>/live": "viewer",
    "/w/<stream>/tools": "viewer",
    "/w/<stream>/tools/<name>": "viewer",
    "/w/<stream>/actions/<name>": "viewer",
    "/w/<stream>/receipt": "viewer",
    "/w/<stream>/receipt.ics": "viewer",
    "/w/<stream>/scenario.toml": "viewer",
    "/w/<stream>/tasks.<any(csv, xlsx):kind>": "viewer",
    "/w/<stream>/again": "holder",
    # These carry refs, with which a hold can be released.
    "/w/<stream>/receipt.json": "holder",
    "/w/<stream>/relay/collect": "holder",
    "/w/<stream>/relay/deliver": "holder",
    "/w/<stream>/relay/leave": "holder",
}

# One that takes a workspace's id gets it from `Workspaces.get`, which asks for a role there as well.
HOME_TOOLS: dict[str, Rule] = {
    **_each("member", "list_providers list_scenarios list_workspaces list_keys read_ledger"),
    **_each("member", "open_workspace start_plan open_file open_project solve_file delete_workspace"),
    **_each("member", "enrol_passkey list_passkeys make_link list_sessions end_session"),
    **_each("member", "issue_token list_tokens revoke_token save_details"),
    **_each("owner", "issue_passkey_code reset_passkeys rotate_key list_signing_keys"),
    **_each("owner", "rotate_connector_key replace_folder_tokens set_members_mail"),
    **_each("member", "notify_me"),
    **_each("owner", "add_webhook add_notification list_addresses remove_address"),
    **_each("owner", "add_user list_users remove_user set_limit"),
    **_each("owner", "find_lost dismiss_lost check_provider"),
    **_each("owner", "connect_provider connect_file list_connected disconnect_provider accept_key"),
}

WORKSPACE_TOOLS: dict[str, Rule] = {
    **_each("viewer", "get_workspace get_changes_since get_receipt explain_tools show_request save_scenario"),
    **_each("viewer", "list_offers list_conflicts list_providers inspect_rule compare_proposals"),
    **_each("approver", "approve reject revoke commit_proposal"),
    **_each("holder", "create_proposal propose_repair propose_undo modify_proposal choose_offer"),
    **_each("holder", "simulate_proposal request_approval discard_proposal settle_step keep_as_it_is"),
    **_each("holder", "record_step"),
    **_each("holder", "add_need set_need remove_need set_details use_saved_details"),
    **_each("holder", "rename_workspace share_workspace"),
    **_each("holder", "add_rule try_rule set_rule remove_rule relax lock_need unlock_need"),
    **_each("viewer", "export_tasks"),
    **_each("holder", "arm_fault set_absence set_overrun advance_tour"),
}
