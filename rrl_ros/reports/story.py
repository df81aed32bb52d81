"""What happened in a run, pieced together from its journals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rrl_ros.reports.journal import Calling, Chose, Entry, Finished, Mishap, Moved, Status, Verdict
from rrl_ros.robot.senses import Request

ROW_LIMIT = 3000
"""Of decisions, of requests and of mishaps. The story begins late enough to have no more."""


@dataclass
class Act:
    robot: str | None
    skill: str
    action: str
    reason: str
    start: float
    end: float | None = None
    failure: str = ""
    is_cancelled: bool = False


@dataclass
class Errand:
    """A request, or with no id a person's call."""

    id: str
    item: str
    to: str
    start: float
    due: float | None = None
    end: float | None = None
    fate: str = "open"
    reason: str = ""

    @classmethod
    def of(cls, request: Request) -> "Errand":
        due = request.due if request.within else None
        return cls(request.id, request.item, request.to, request.known_since, due)


@dataclass
class Track:
    sort: int
    points: list[tuple[float, ...]] = field(default_factory=list)
    """Each is a time with x, y and yaw, or a time alone from which the thing is gone."""


@dataclass
class Story:
    start: float
    end: float
    is_cut: bool
    """Whether the run began before `start`."""
    acts: list[Act]
    errands: list[Errand]
    mishaps: list[Mishap]
    tracks: dict[str, Track]


def tell(entries: Sequence[Entry], cut: float | None, wishes: Iterable[Request] = ()) -> Story:
    """`wishes` are the scenario's requests, of which a robot may never have heard."""
    # A request's stamp is its sender's, and may be from another clock.
    times = [each.time for each in entries if not isinstance(each, Status)] or [0.0]
    acts = _acts(entries)
    errands = _calls(entries) + _requests(entries, wishes, cut or 0, max(times))
    errands.sort(key=lambda each: each.start)
    mishaps = [each for each in entries if isinstance(each, Mishap)]
    rows = [e.start for e in acts], [e.start for e in errands], [e.time for e in mishaps]
    start = max([cut or min(times), *(own[-ROW_LIMIT] for own in rows if len(own) > ROW_LIMIT)])
    return Story(
        start,
        max(times),
        start > min(times) or bool(cut),
        [each for each in acts if each.end is None or each.end >= start],
        [each for each in errands if each.end is None or each.end >= start],
        [each for each in mishaps if each.time >= start],
        _tracks(entries, start),
    )


def _acts(entries: Sequence[Entry]) -> list[Act]:
    acts, under_way = [], dict[str | None, Act]()
    for each in entries:
        if isinstance(each, Chose | Finished) and (act := under_way.pop(each.robot, None)):
            act.end = max(act.start, each.time)
            if isinstance(each, Finished):
                act.failure, act.is_cancelled = each.failure, each.is_cancelled
        if isinstance(each, Chose):
            acts.append(act := Act(each.robot, each.skill, each.action, each.reason, each.time))
            if each.robot is None:
                act.end = act.start
            else:
                under_way[each.robot] = act
    return sorted(acts, key=lambda act: act.start)


def _calls(entries: Sequence[Entry]) -> list[Errand]:
    calls, ringing = [], dict[str, Errand]()
    for each in entries:
        if isinstance(each, Calling):
            for person in ringing.keys() - {*each.people}:
                call = ringing.pop(person)
                call.end, call.fate, call.reason = each.time, "answered", ""
            for person in (name for name in each.people if name not in ringing):
                ringing[person] = Errand("", person, "", each.time)
                calls.append(ringing[person])
        elif isinstance(each, Status) and not each.request.id and each.request.item in ringing:
            call = ringing[each.request.item]
            call.end, call.fate, call.reason = each.time, each.fate, each.reason
    return calls


def _requests(
    entries: Sequence[Entry], wishes: Iterable[Request], start: float, end: float
) -> list[Errand]:
    known: dict[Request, Errand] = {}
    for each in entries:
        if isinstance(each, Status) and each.request.id:
            errand = known.setdefault(each.request, Errand.of(each.request))
            if each.fate != "open":
                is_late = each.fate == "served" and each.time > each.request.due
                errand.end, errand.reason = each.time, each.reason
                errand.fate = "late" if is_late else each.fate
    by_name = {request[:2]: errand for request, errand in reversed(known.items())}
    unheard = {each[:2]: Errand.of(each) for each in wishes if each[:2] not in by_name}
    for verdict in (each for each in entries if isinstance(each, Verdict)):
        key = verdict.id, verdict.item
        if judged := by_name.get(key) or unheard.get(key):
            judged.start = min(judged.start, verdict.time)
            judged.end, judged.fate, judged.reason = verdict.time, verdict.fate, verdict.reason
    # One from before the start is not open: what became of it is no longer in the journals.
    return [*known.values(), *(e for e in unheard.values() if e.end or start <= e.start <= end)]


def _tracks(entries: Sequence[Entry], start: float) -> dict[str, Track]:
    tracks: dict[str, Track] = {}
    for moved in (each for each in entries if isinstance(each, Moved)):
        time = moved.time if tracks else min(moved.time, start)  # so that no page opens empty
        for name, spot in moved.things.items():
            if spot:
                tracks.setdefault(name, Track(spot[0]))
            if name in tracks:
                points, place = tracks[name].points, spot[1:] if spot else ()
                if time <= start:
                    points.clear()
                if not points or points[-1][1:] != place:
                    points.append((time, *place))
    return tracks
