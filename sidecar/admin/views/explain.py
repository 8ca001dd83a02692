"""Puts a file's state into words: why does this have, or not have, a marker? It decides nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sidecar.admin.views.prospect import prospect_of
from sidecar.admin.views.shapes import Concern, Disagreement, File, Span, naming
from sidecar.admin.words import listed, sentence, timecode
from sidecar.app import Daemon
from sidecar.catalog.delivery import Obstacle
from sidecar.catalog.opinions import SecondOpinion
from sidecar.catalog.state import EXPECTED_TYPES, ConcernKind, FileConcern, FileState, Known, State
from sidecar.model import FileKey, Item, Record, SegmentType
from sidecar.store.decisions import Choice

HEADLINES = {
    State.NOTHING_FOUND: "Nothing to skip was found.",
    State.UNSURE: "The scan was unsure, and set no marker rather than risk skipping story.",
    State.UNREADABLE: "The file could not be read as video.",
    State.TO_REVIEW: "The file changed after an admin edited its markers, so that edit waits for a review.",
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
EDITS: dict[Choice | None, str] = {
    Choice.EDIT: "An admin set these times. Later scans leave them alone.",
    Choice.PIN: "An admin pinned these times. Later scans leave them alone.",
}
WILL_RETRY = "Publishing has not gone through, and will be tried again."


def summaries(daemon: Daemon, sources: Iterable[Item | Record | FileState]) -> list[File]:
    """Of items as a server has just listed them, or of stored records. No two are named alike."""
    states: dict[FileKey, FileState] = {}
    for source in sources:
        if isinstance(source, FileState):
            states[source.facts.file.key] = source
        elif isinstance(source, Record):
            states[source.file.key] = daemon.catalog.states.of_record(source)
        else:
            states |= {file.key: daemon.catalog.states.of(source, file) for file in source.files}
    files = [summary(daemon, state) for state in states.values()]
    alike = Counter((file.server, file.title, file.version) for file in files)
    return [
        replace(file, version=file.path or file.source_id) if alike[file.server, file.title, file.version] > 1 else file
        for file in files
    ]


def summary(daemon: Daemon, state: FileState) -> File:
    item, file, pipeline = state.facts.item, state.facts.file, daemon.pipelines.get(state.facts.item.server)
    prospect = prospect_of(pipeline, item, file) if pipeline and not state.facts.gone else None
    word = state.word(prospect.state if prospect else State.NOT_SCANNED)
    theirs = state.theirs
    if word is State.GONE:
        left = "The server no longer lists this file. If it returns, so do its markers."
        sentences = [left if pipeline else f"The server {item.server!r} is no longer in the settings."]
    else:
        sentences = list(_sentences(state, word))
        sentences += (
            [prospect.why] if prospect and (state.pending or prospect.state.is_coming or word is prospect.state) else []
        )
        sentences += [f"Players get the {listed(theirs)} from another tool, such as Intro Skipper."] if theirs else []
    return File(
        *naming(item, file),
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
        publish_pending=state.unserved[0] in (Obstacle.WAITING, Obstacle.FAILED) and not state.facts.gone,
        left_to_others=theirs,
        attention=[
            Concern(one.type, _concern(state, one), one.kind, one.complaint.place if one.complaint else None)
            for one in state.concerns
        ],
        disagreements=[_disagreement(state, one) for one in state.disagreements],
    )


def _disagreement(state: FileState, opinion: SecondOpinion) -> Disagreement:
    ours, theirs = ([Span(*span) for span in spans] for spans in (opinion.ours, opinion.theirs))
    delivery = state.types[opinion.type].delivery
    advice = state.facts.reach.removal_advice if delivery.theirs and not delivery.can_replace else ""
    talk_at = opinion.talk[0][0] if opinion.talk else None
    return Disagreement(opinion.type, ours, theirs, round(opinion.story_seconds, 1), advice, talk_at)


def why_of_type(state: FileState, kind: SegmentType) -> str:
    known, result, delivery = state.types[kind].known, state.result.of(kind), state.types[kind].delivery
    if known is Known.EDITED:
        return EDITS[state.facts.edits[kind].choice]
    if kind in state.facts.decided.set_aside and known is not Known.OFF and not delivery.theirs:
        return "The times copied from another tool cover a spoken scene, so they are set aside. Undo brings them back."
    if known is Known.ADOPTED:
        waits = " Players get the copy once that tool is gone." if delivery.theirs else ""
        return f"Another tool's times were copied. They stay unless they cover a spoken scene.{waits}"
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
    if delivery.left_out[0] in (Obstacle.THEIRS, Obstacle.NOT_CARRIED):
        return f"Detected, but left out. {delivery.left_out[1]}"
    if any(part.type is kind for part in state.plan.segments):
        return "Detected by the last scan." if state.facts.scan else "An import gave these times."
    cause = state.plan.by_choice.get(kind) or " ".join(state.plan.notes) or "It is too short, or overlaps an edit."
    return f"Detected, but left out. {cause}"


def _sentences(state: FileState, word: State) -> Iterator[str]:
    facts, (obstacle, cause) = state.facts, state.unserved
    yield HEADLINES.get(word, "")
    if facts.was_replaced and not (facts.scan or facts.to_review):
        yield "The file has changed since it was scanned."
    if obstacle in (Obstacle.WAITING, Obstacle.FAILED):
        missing = [kind for kind, one in state.types.items() if one.delivery.wanted and not one.delivery.ours]
        yield f"The server does not show our {listed(missing)}." if missing else ""
        yield f"{WILL_RETRY} {cause}" if obstacle is Obstacle.FAILED else cause
    else:
        on_server = [kind for kind, one in state.types.items() if one.delivery.ours]
        holder = next((one.holder for one in state.served if one.stamped), "") or (facts.route and facts.route.name)
        yield f"The server has its {listed(on_server)}{f', through {holder}' if holder else ''}." if on_server else ""
        yield "An EDL file is beside the video." if facts.seen.edl_path else ""
        yield "Players do not get our markers." if state.lacking and not state.ours else ""
        yield from (one.why for one in state.deliveries if one.obstacle is not Obstacle.THEIRS)
        yield from state.plan.notes
    for known, text in ((Known.DELETED, "deleted our {} marker"), (Known.DENIED, "said that it has no {}")):
        if not state.ours and (kinds := [kind for kind, one in state.types.items() if one.known is known]):
            yield f"An admin {text.format(listed(kinds))}."
    if word in HEADLINES and word is not State.TO_REVIEW:
        telling = [kind for kind in SegmentType if kind in EXPECTED_TYPES or state.types[kind].known is Known.UNSURE]
        yield from (sentence(note) for kind, note in state.result.notes if kind in telling and kind not in facts.edits)
        yield from state.plan.by_choice.values()
    if state.pending and (facts.scan or facts.edits):
        yield f"It has yet to be searched for its {listed(state.pending)}."


def _concern(state: FileState, concern: FileConcern) -> str:
    if concern.kind is ConcernKind.TO_REVIEW:
        return f"An edit of the {concern.type} waits for a review, since the file changed."
    if back := concern.complaint:
        marker = f"the {back.type} ({timecode(back.start)} to {timecode(back.end)})"
        return f"A viewer skipped {marker}, then went back to {timecode(back.place)} and kept watching."
    if concern.type and concern.kind is ConcernKind.SPOKEN:
        talk = timecode(state.spoken[concern.type].talk[0][0])
        return f"Another tool's {concern.type} marker covers a spoken scene. People talk at {talk}."
    if concern.type:
        return f"We have no {concern.type} marker. {why_of_type(state, concern.type)}"
    return f"{WILL_RETRY} {concern.detail}" if concern.kind is ConcernKind.FAILED else sentence(concern.detail)
