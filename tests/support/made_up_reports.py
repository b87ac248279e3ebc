"""Reports built by hand, with plain defaults that a test overrides."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import FORMULA, Day, Figures, Hour, Report
from watchclock_shared.messages.evidence import Lapse, Visit
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.time.instants import instant

ZONE = ZoneInfo("Asia/Singapore")
SCRIPTS = {
    "Latin": "Cổng phía Đông, Łódź",
    "Cyrillic": "Северные ворота",
    "Greek": "Βόρεια πύλη",
    "Chinese": "东门岗亭 東門崗亭",
    "Japanese": "正面ゲートの見回り",
    "Korean": "정문 초소",
    "Arabic": "البوابة الشمالية (3)",
    "Persian": "نگهبانی درِ کتاب\u200cخانه ۱۲",
    "Hebrew": "שער צפוני 12",
    "Devanagari": "मुख्य प्रवेश द्वार किला",
    "Bengali": "প্রধান ফটক কেন্দ্র",
    "Tamil": "முதன்மை நுழைவாயில்",
    "Thai": "ประตูทางเข้าที่หนึ่ง",
    "Myanmar": "မြောက်ဘက်ဂိတ်",
    "Telugu": "ప్రధాన ద్వారం",
    "Kannada": "ಮುಖ್ಯ ದ್ವಾರ",
    "Malayalam": "പ്രധാന കവാടം",
    "Gujarati": "મુખ્ય દરવાજો",
    "Gurmukhi": "ਮੁੱਖ ਦਰਵਾਜ਼ਾ",
    "Oriya": "ମୁଖ୍ୟ ଦ୍ୱାର",
    "Sinhala": "ප්\u200dරධාන දොරටුව",
    "Khmer": "ច្រកទ្វារធំ",
    "Lao": "ປະຕູໃຫຍ່",
    "Ethiopic": "ዋና በር",
    "Georgian": "მთავარი კარი",
    "Armenian": "Գլխավոր մուտք",
    "Thaana": "މައި ދޮރު",
    "Tibetan": "རྒྱལ་སྒོ",
    "Tifinagh": "ⵜⴰⴳⴳⵓⵔⵜ",
    "CanadianAboriginal": "ᐹᖅ",
}


def at(text: str, zone: ZoneInfo = ZONE) -> int:
    return instant(datetime.fromisoformat(text).replace(tzinfo=zone))


def visit(when: int) -> Visit:
    return Visit(at=when, device_time=when, received_at=when + 300, via=None)


def figures(**changes: Any) -> Figures:
    plain = Figures(
        checkpoint="east",
        name="East Corner",
        rule="patrol",
        threshold_seconds=3600,
        visits=412,
        covered_visits=0,
        missed=0,
        unverified=0,
        excused=0,
        longest_gap_seconds=3300,
        duty_seconds=1_200_000,
        watched_seconds=1_200_000,
        judged_seconds=1_200_000,
        overdue_seconds=0,
        watched_share=1.0,
        compliance=1.0,
        compliance_at_least=changes.get("compliance", 1.0),
        unverified_overdue_seconds=0,
        unexcused_seconds=1_200_000,
        carried_over=0,
        in_total=changes.get("rule") != "job",
    )
    return replace(plain, **changes)


def lapse(start: int = at("2026-03-09 22:00"), **changes: Any) -> Lapse:
    end = start + 95 * MINUTE
    plain = Lapse(
        id=f"east-{start}",
        checkpoint="east",
        start=start,
        end=end,
        due_at=start + 60 * MINUTE,
        threshold_seconds=3600,
        verdict="missed",
        first_verdict="missed",
        visit_before=visit(start),
        visit_after=visit(end),
        blind=[],
        doubtful=[],
        mutes=[],
        longest_watched_seconds=95 * 60,
        excuses=[changes["excuse"]] if "excuse" in changes else [],
    )
    return replace(plain, **changes)


def days(count: int) -> list[Day]:
    return [
        Day(str(date(2026, 3, 1) + timedelta(days=number)), [Hour(visits=1, on_duty=True) for _ in range(24)])
        for number in range(count)
    ]


def report(**changes: Any) -> Report:
    plain = Report(
        site="Harbour Depot",
        timezone=ZONE.key,
        start=at("2026-03-01"),
        end=at("2026-04-01"),
        as_of=at("2026-04-01 08:15"),
        formula=FORMULA,
        total=figures(checkpoint="", name="All", rule=None, threshold_seconds=None),
        items=[figures()],
        days=days(1),
        lapses=[],
        carried_over=[],
        withdrawals=[],
        mutes=[],
        outages=[],
        unwatched=[],
    )
    return replace(plain, **changes)
