"""Which customers an exposure touches. One whose use is not known is possibly affected."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from core.text import distinct
from notices.exposure.checks import check_dates
from notices.exposure.result import Line, Verdict


class Use(NamedTuple):
    feature_id: int | None
    """None is every feature."""
    starts_on: date | None = None
    ends_on: date | None = None


class Finding(NamedTuple):
    verdict: Verdict
    features: list[str]
    reason: str


class CustomerExposure:
    def __init__(self, lines: Iterable[Line]) -> None:
        """Only what we hold for customers counts: flows as processor, or in an unknown role."""
        self._lines: dict[int | None, dict[tuple[object, ...], Line]] = {}
        for line in lines:
            flow = line.flow
            if line.raises_duties and flow.role != "controller":
                alike = (line.sent, line.window_start, line.window_end, line.is_stored, flow.time_zone)
                self._lines.setdefault(flow.feature_id, {})[alike] = line

    def __bool__(self) -> bool:
        return bool(self._lines)

    @property
    def feature_ids(self) -> list[int]:
        return [pk for pk in self._lines if pk]

    def of(self, uses: Sequence[Use], *, is_use_known: bool) -> Finding:
        touched = [
            (
                min(line.sent, self._overlap(use, line), key=lambda verdict: verdict.strength),
                line.flow.feature,
            )
            for use in uses
            for feature_id in ([use.feature_id] if use.feature_id else self._lines)
            for line in self._lines.get(feature_id, {}).values()
        ]
        features = distinct(feature for verdict, feature in touched if verdict != Verdict.RULED_OUT)
        if any(verdict == Verdict.IN_SCOPE for verdict, _ in touched):
            return Finding(
                Verdict.IN_SCOPE, features, "It used a feature that is in scope, during the window."
            )
        if features:
            return Finding(
                Verdict.POSSIBLE, features, "It may have used a feature that is at risk, during the window."
            )
        if self._lines and not is_use_known:
            return Finding(Verdict.POSSIBLE, [], "It is not known which features it uses.")
        if None in self._lines:
            reason = "Calls came from a feature that the register lacks, so its users are not known."
            return Finding(Verdict.POSSIBLE, [], reason)
        if touched:
            features = distinct(feature for _, feature in touched)
            return Finding(Verdict.RULED_OUT, features, "The recorded dates of its use miss the window.")
        return Finding(Verdict.RULED_OUT, [], "It used none of the features at risk.")

    @staticmethod
    def _overlap(use: Use, line: Line) -> Verdict:
        window = line.window_start, line.window_end
        return check_dates(
            use.starts_on, use.ends_on, *window, line.flow.time_zone, is_stored=line.is_stored
        ).verdict
