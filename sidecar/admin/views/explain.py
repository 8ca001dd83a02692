"""Puts a file's state into words: why does this have, or not have, a marker? It decides nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sidecar.admin.desk import Desk
from sidecar.admin.views.shapes import Concern, Disagreement, File, Span
from sidecar.admin.words import listed, sentence, timecode, version_name
from sidecar.app import Daemon
from sidecar.catalog.opinions import SecondOpinion
from sidecar.catalog.state import EXPECTED_TYPES, ConcernKind, FileConcern, FileState, Known, State
from sidecar.model import EditAction, FileKey, Item, Record, SegmentType
from sidecar.publication import BarrierKind
from sidecar.publish.served import Served

HEADLINES = {
    State.NOTHING_FOUND: "Nothing to skip was found.",
    State.UNSURE: "The scan was unsure, and set no marker rather than risk skipping story.",
    State.UNREADABLE: "The file could not be read as video.",
    State.HELD: "The file changed after an admin edited its markers, so that edit is held back until it is reviewed.",
}
KNOWN = {
    Known.WANTED: "Not looked for yet.",
    Known.WAITING_FOR_THEME: "None is known yet.",
    Known.ABSENT: "The scan found none.",
    Known.UNSURE: "The scan was unsure.",
    Known.THEIRS: "Not searched for, since another tool, such as Intro Skipper, has marked it.",
    Known.DELETED: "An admin deleted our marker. Later scans do not bring it back.",
    Known.DENIED: "An admin said that it has none. Later scans do not add one.",
    Known.OFF: "Films are not searched for it.",
}
EDITS = {
    EditAction.EDIT: "An admin set these times. Later scans leave them alone.",
    EditAction.PIN: "An admin pinned these times. Later scans leave them alone.",
}
WILL_RETRY = "Publishing has not gone through, and will be tried again."


def summaries(
    daemon: Daemon, sources: Iterable[Item | Record], served: dict[FileKey, Served] | None = None
) -> list[File]:
    """Of items as a server has just listed them, or of stored records. No two are named alike."""
    states: dict[FileKey, FileState] = {}
    for source in sources:
        if isinstance(source, Record):
            states[source.file.key] = daemon.catalog.states.of_record(source)
        else:
            states |= {file.key: daemon.catalog.states.of(source, file) for file in source.files}
    files = [summary(daemon, state, (served or {}).get(key)) for key, state in states.items()]
    alike = Counter((file.server, file.title, file.version) for file in files)
    return [
        replace(file, version=file.path or file.source_id) if alike[file.server, file.title, file.version] > 1 else file
        for file in files
    ]


def summary(daemon: Daemon, state: FileState, served: Served | None = None) -> File:
    """`served` only adds other providers' types to a file of which nothing is stored."""
    item, file, desk = state.facts.item, state.facts.file, daemon.desks.get(state.facts.item.server)
    prospect = desk.prospect(item, file) if desk and not state.facts.gone else None
    word = state.word(prospect.state if prospect else State.NOT_SCANNED)
    seen = {marker.type for marker in served.of(ours=False)} if served else set()
    theirs = [kind for kind in SegmentType if kind in seen or kind in state.theirs]
    if word is State.GONE:
        left = "The server no longer lists this file. If it returns, so do its markers."
        sentences = [left if desk else f"The server {item.server!r} is no longer in the settings."]
    else:
        sentences = list(_sentences(state, word))
        sentences += (
            [prospect.why] if prospect and (state.pending or prospect.state.is_coming or word is prospect.state) else []
        )
        sentences += [f"Players get the {listed(theirs)} from another tool, such as Intro Skipper."] if theirs else []
    return File(
        server=item.server,
        item_id=item.id,
        source_id=file.key.source_id,
        title=item.title,
        kind=item.kind,
        name=item.name,
        series_id=item.series_id,
        series_name=item.series_name,
        season=item.season,
        episode=item.episode,
        path=file.path,
        size=file.signature.size,
        runtime=file.signature.runtime,
        state=word,
        ready=state.readiness.ready,
        why=" ".join(dict.fromkeys(filter(None, sentences))),
        scan_pending=bool(prospect and prospect.state.is_coming),
        segments=state.plan.segments,
        version=version_name(item, file),
        publish_pending=state.due and not state.facts.gone,
        left_to_others=theirs,
        attention=[
            Concern(one.type, _concern(state, one), one.kind, one.complaint.place if one.complaint else None)
            for one in state.concerns
        ],
        disagreements=[_disagreement(desk, state, one) for one in state.disagreements] if desk else [],
    )


def _disagreement(desk: Desk, state: FileState, opinion: SecondOpinion) -> Disagreement:
    advice = desk.publisher.replacement_advice(opinion.type) if opinion.ours else desk.publisher.removal_advice
    ours, theirs = ([Span(*span) for span in spans] for spans in (opinion.ours, opinion.theirs))
    served = state.types[opinion.type].theirs
    return Disagreement(opinion.type, ours, theirs, round(opinion.story_seconds, 1), advice if served else "")


def why_of_type(state: FileState, kind: SegmentType) -> str:
    known, result, sent = state.types[kind].known, state.result.of(kind), state.facts.publication
    if known is Known.EDITED:
        return EDITS[state.facts.edits[kind].action]
    if known is Known.ADOPTED:
        waits = " Players get the copy once that tool is gone." if kind in state.facts.dormant else ""
        return f"Another tool's times were copied. Later scans leave them alone.{waits}"
    if known is Known.UNREADABLE:
        return sentence(state.result.unreadable)
    if known in (Known.DELETED, Known.DENIED, Known.OFF):
        return state.facts.off.get(kind, KNOWN[known]) if known is Known.OFF else KNOWN[known]
    if known is not Known.FOUND:
        note = sentence(result.note) if result else ""
        more = {Known.WAITING_FOR_THEME: " The series' theme music must be learnt first."}
        more |= {Known.WANTED: " It is searched for again when a viewer next nears it."} if result else {}
        return (note or ("None is known yet." if result and known is Known.WANTED else KNOWN[known])) + more.get(
            known, ""
        )
    if kind in sent.barred(BarrierKind.THEIRS):
        return "Detected, but players get another tool's marker instead."
    if kind in sent.barred(BarrierKind.NOT_CARRIED):
        return "Detected, but this server's plugin has no marker of this type."
    if any(part.type is kind for part in state.plan.segments):
        return "Detected by the last scan." if state.facts.scan else "An import gave these times."
    cause = state.plan.by_choice.get(kind) or " ".join(state.plan.notes) or "It is too short, or overlaps an edit."
    return f"Detected, but left out. {cause}"


def _sentences(state: FileState, word: State) -> Iterator[str]:
    facts, sent = state.facts, state.facts.publication
    yield HEADLINES.get(word, "")
    if facts.was_replaced and not facts.held:
        yield "The file has changed since it was scanned."
    if state.due:
        missing = {one.type for one in sent.planned} & {one.type for one in sent.unconfirmed} - set(state.ours)
        yield f"The server no longer shows our {listed([kind for kind in SegmentType if kind in missing])}." * bool(
            missing
        )
        yield f"{WILL_RETRY} {sent.failure}" if sent.failure else "Its markers are about to be published."
    elif state.ours:
        on_server = [kind for kind in state.ours if any(marker.type is kind for marker in sent.markers)]
        yield f"The server has its {listed(on_server)}, through {sent.route}." if on_server else ""
        yield "An EDL file is beside the video." if sent.edl_path else ""
    elif state.lacking:
        yield "Players do not get our markers."
    if not state.due:
        yield from (barrier.why for barrier in sent.barriers if barrier.kind is not BarrierKind.THEIRS)
    for known, text in ((Known.DELETED, "deleted our {} marker"), (Known.DENIED, "said that it has no {}")):
        if not state.ours and (kinds := [kind for kind, one in state.types.items() if one.known is known]):
            yield f"An admin {text.format(listed(kinds))}."
    if word in HEADLINES and word is not State.HELD:
        telling = [kind for kind in SegmentType if kind in EXPECTED_TYPES or state.types[kind].known is Known.UNSURE]
        yield from (sentence(note) for kind, note in state.result.notes if kind in telling and kind not in facts.edits)
        yield from state.plan.by_choice.values()
    if state.pending and (facts.scan or facts.edits):
        yield f"It has yet to be searched for its {listed(state.pending)}."


def _concern(state: FileState, concern: FileConcern) -> str:
    if concern.kind is ConcernKind.HELD:
        return f"An edit of the {concern.type} is held, since the file changed."
    if back := concern.complaint:
        marker = f"the {back.type} ({timecode(back.start)} to {timecode(back.end)})"
        return f"A viewer skipped {marker}, then went back to {timecode(back.place)} and kept watching."
    if concern.kind is ConcernKind.DISAGREEMENT:
        return f"Players get both our {concern.type} and another tool's, and the two differ."
    if concern.type:
        return f"We have no {concern.type} marker. {why_of_type(state, concern.type)}"
    return f"{WILL_RETRY} {concern.detail}" if concern.kind is ConcernKind.FAILED else sentence(concern.detail)
