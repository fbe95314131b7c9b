"""Contracts, their documents, and the terms that people read in them."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission, person_behind, require
from core.audit.log import Event, Log, acting, differing
from core.errors import Conflict, Refused
from core.fields import Upload
from core.times import ends_before_start
from vendors import hooks
from vendors.actions import attachments
from vendors.contract_reader import propose_terms
from vendors.models import Contract, ContractDocument, Provider, Term
from vendors.topics.terms import TERMS_BY_KEY

SAVED = Event("contract.saved", _("recorded the contract"))
DOCUMENT_ADDED = Event("contract.document_added", _("added to a contract"))
TERM_READ = Event("term.read", _("recorded the term"))

Values = Mapping[str, Any]


def add_contract(
    provider: Provider,
    values: Values,
    *,
    upload: Upload | None = None,
    keeps_terms: bool = False,
    actor: Actor,
) -> Contract:
    """With `keeps_terms` it amends the version before it, and starts from that one's terms."""
    require(actor, Permission.CONTRIBUTE)
    contract, document = Contract(provider=provider), _read(upload) if upload else None
    with acting(actor, Permission.CONTRIBUTE) as log:
        change_contract(contract, values, actor=actor)
        earlier = provider.contracts.filter(starts_on__lt=contract.starts_on).last()
        for term in earlier.terms.all() if earlier and keeps_terms else ():
            term.pk, term.version, term.contract = None, 1, contract
            log.create(TERM_READ, term)
        if document:
            _add(log, contract, document)
    return contract


def change_contract(contract: Contract, values: Values, *, version: int | None = None, actor: Actor) -> None:
    if ends_before_start(values["starts_on"], values.get("ends_on")):
        raise Refused(_("The end is before the start."), field="ends_on")
    with acting(actor, Permission.CONTRIBUTE) as log:
        rivals = contract.provider.contracts.filter(starts_on=values["starts_on"]).exclude(pk=contract.pk)
        if rival := rivals.first():
            message = _("“%s” starts on that day. Add this document to it, or give another day.") % rival
            raise Refused(message, field="starts_on")
        if log.save(SAVED, contract, values, version=version):
            log.announce(hooks.contract_changed)


def add_document(contract: Contract, upload: Upload, *, actor: Actor) -> ContractDocument:
    """A document that cannot be read is stored all the same, with the reason."""
    require(actor, Permission.CONTRIBUTE)
    document = _read(upload)
    with acting(actor, Permission.CONTRIBUTE) as log:
        _add(log, contract, document)
    return document


def remove_document(document: ContractDocument, *, actor: Actor) -> None:
    with acting(actor, Permission.CONTRIBUTE) as log:
        attachments.remove(log, document.attachment)


def read_term(
    contract: Contract, key: str, values: Values, *, version: int | None = None, actor: Actor
) -> None:
    """`values` has the state, typed values, clause and wording. Version 0 is a term never read."""
    values = {"values": {}, "clause": "", "wording": "", **values}
    if values["state"] == Term.State.STATED and not (values["values"] or values["wording"]):
        raise Refused(_("Give what it says: a value, or its wording."), field="wording")
    if values["state"] != Term.State.STATED and values["values"]:
        raise Refused(_("Choose Stated, or clear the values below."), field="state")
    with acting(actor, Permission.CONTRIBUTE) as log:
        term = contract.terms.filter(key=key).first() or Term(contract=contract, key=key)
        if differing(term, values) or (term.is_read and term.open_proposals and key in TERMS_BY_KEY):
            values["newest_document"] = contract.documents.aggregate(pk=Max("pk", default=0))["pk"]
            log.save(TERM_READ, term, {**values, "read_by": person_behind(actor)}, version=version)
            log.announce(hooks.contract_changed)


def accept_proposal(document: ContractDocument, key: str, *, actor: Actor) -> None:
    proposal = document.proposal(key)
    if not proposal or not proposal.values:
        raise Refused(_("Nothing is proposed for this term. Read the clause, and record what it says."))
    with acting(actor, Permission.CONTRIBUTE):
        read = document.contract.terms.filter(key=key).exclude(state=Term.State.UNREAD)
        if read.filter(newest_document__gte=document.pk).exists():
            raise Conflict(_("Someone has read this term meanwhile. Look at what they recorded."))
        values = {"state": Term.State.STATED, "values": proposal.values, "wording": proposal.sentence}
        read_term(document.contract, key, {**values, "clause": proposal.clause}, actor=actor)


def check_article_28(
    contract: Contract, checks: Mapping[str, Values], *, version: int | None = None, actor: Actor
) -> None:
    """By requirement, as `read_term` takes them."""
    with acting(actor, Permission.CONTRIBUTE):
        if version not in (None, Contract.objects.get(pk=contract.pk).article_28_version):
            raise Conflict(
                _("Someone else changed this meanwhile. Nothing was saved: check it, and save again.")
            )
        for key, values in checks.items():
            read_term(contract, key, values, actor=actor)


def _read(upload: Upload) -> ContractDocument:
    document = ContractDocument(attachment=attachments.stored(upload))
    try:
        document.proposals = {key: one._asdict() for key, one in propose_terms(upload.content).items()}
    except Refused as refusal:
        document.problem = str(refusal)
    return document


def _add(log: Log, contract: Contract, document: ContractDocument) -> None:
    document.contract, document.attachment = contract, attachments.add(log, document.attachment)
    log.create(DOCUMENT_ADDED, document)
    log.announce(hooks.contract_changed)
