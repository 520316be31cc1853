"""What a notification says. It passes through other people's services, so it tells nothing of the plan."""

from coordinator.domain.news import News

NOTIFICATIONS: dict[News, str] = {
    "approval_requested": "A plan waits for your approval",
    "awaited": "A step of your plan waits for you to do it by hand",
    "partial": "Part of your plan did not go through",
    "withdrawn": "A provider has withdrawn one of your bookings",
    "changed": "A provider has changed one of your bookings",
}
