"""Tag counts and tag queries."""

from prowess.kernel.core.actor_rows import get_activity
from prowess.kernel.core.dirty_flags import mark_changed, mark_conditions_dirty, wake_casters
from prowess.kernel.core.heap import append_list_item, delete_list_item, ensure_unique_list
from prowess.kernel.core.results import add_notification
from prowess.kernel.intrinsics import (
    cold_function,
    expect_false,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
    wrap_int64,
)
from prowess.kernel.layout.enums import NONE, QUERY_TRUE
from prowess.kernel.layout.state import TAG_COUNT_WORDS, NotificationType
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Range


@inline_function
def get_tag_word_index(tables: Tables, actor_slot: int, word: int) -> int:
    return actor_slot * tables.catalog_flags.tag_word_count + word


@kernel_function
def has_tag_exact(tables: Tables, actor_slot: int, tag_index: int) -> bool:
    bits = tables.tag_bits[get_tag_word_index(tables, actor_slot, tag_index >> 6)]
    return (bits >> (tag_index & 63)) & 1 != 0


@kernel_function
def toggle_tag_bit(tables: Tables, actor_slot: int, bit: int) -> None:
    tables.tag_bits[get_tag_word_index(tables, actor_slot, bit >> 6)] ^= wrap_int64(1 << (bit & 63))


@inline_function
def matches_tag_query(tables: Tables, actor_slot: int, query: int) -> bool:
    while query >= 0:
        test = tables.tag_tests[query]
        bits = tables.tag_bits[get_tag_word_index(tables, actor_slot, test.word)]
        query = test.if_any_set if bits & test.mask else test.if_none_set
    return query == QUERY_TRUE


@inline_function
def has_tag(tables: Tables, actor_slot: int, tag_index: int) -> bool:
    """Return True if the actor owns the tag or a descendant."""
    return matches_tag_query(tables, actor_slot, tables.query_steps.header.count + tag_index)


@kernel_function
def is_tag_or_ancestor(tables: Tables, parent_index: int, tag_index: int) -> bool:
    return parent_index <= tag_index and tag_index < tables.tags[parent_index].stop


@kernel_function
def matches_any_label(tables: Tables, parent_index: int, labels: Range) -> bool:
    index = labels.start
    while index < labels.stop and not is_tag_or_ancestor(tables, parent_index, tables.ids[index]):
        index += 1
    return index < labels.stop


@kernel_function
def any_tag_matches_labels(tables: Tables, tags: Range, labels: Range) -> bool:
    """Return True if any of `labels` is one of `tags` or a descendant of one."""
    index = tags.start
    while index < tags.stop and not matches_any_label(tables, tables.ids[index], labels):
        index += 1
    return index < tags.stop


@inline_function
def find_tag_count(tables: Tables, actor_slot: int, tag_index: int) -> int:
    counts = tables.actor_headers[actor_slot].tag_counts
    for index in range(counts.count):
        if tables.tag_counts[counts.start + index].tag == tag_index:
            return index
    return NONE


@kernel_function
def update_tag_count(
    tables: Tables, actor_slot: int, tag_index: int, delta: int, loose_delta: int
) -> bool:
    """Add `delta` (1 or -1) to the tag's count, without notifications.

    Return True if the actor gained or lost the tag.
    """
    index = find_tag_count(tables, actor_slot, tag_index)
    was_owned = has_tag_exact(tables, actor_slot, tag_index)
    if index == NONE and loose_delta == 0 and was_owned == (delta < 0):
        toggle_tag_bit(tables, actor_slot, tag_index)
        return True
    counts = tables.actor_headers[actor_slot].tag_counts
    if index == NONE:
        index = counts.count
        row = tables.tag_counts[append_list_item(tables, actor_slot, counts, TAG_COUNT_WORDS)]
        row.tag = tag_index
        row.count = int(was_owned)
        row.loose = 0
    ensure_unique_list(tables, actor_slot, counts, TAG_COUNT_WORDS)
    row = tables.tag_counts[counts.start + index]
    row.count += delta
    row.loose += loose_delta
    ownership_changed = was_owned != (row.count > 0)
    if ownership_changed:
        toggle_tag_bit(tables, actor_slot, tag_index)
    if row.count <= 1 and row.loose == 0:
        delete_list_item(tables, counts, TAG_COUNT_WORDS, index)
    return ownership_changed


@cold_function
def add_tag_notification(tables: Tables, actor_slot: int, tag_index: int, was_owned: bool) -> None:
    """Record a tag change for triggers.

    Triggers compare with the state at the last triggers stage, so only the first change since then
    is recorded. The scripted runtime records every change.
    """
    notifications = get_activity(tables, actor_slot).notifications
    for index in range(notifications.start, notifications.start + notifications.count):
        notification = tables.notifications[index]
        is_duplicate = (
            notification.kind == NotificationType.TAG
            and notification.asset_index == tag_index
            and not notification.triggered
        )
        if is_duplicate and not tables.config.is_scripted:
            return
    add_notification(
        tables, actor_slot, NotificationType.TAG, tag_index, 0, 1.0 if was_owned else 0.0
    )


@inline_function
def on_tags_changed(tables: Tables, actor_slot: int) -> None:
    wake_casters(tables, actor_slot)
    mark_changed(tables, actor_slot, tables.catalog_flags.dirty_on_tag_change)


@inline_function
def on_tag_changed(tables: Tables, actor_slot: int, tag_index: int, was_owned: bool) -> None:
    on_tags_changed(tables, actor_slot)
    if tables.tags[tag_index].has_triggers:
        add_tag_notification(tables, actor_slot, tag_index, was_owned)


@kernel_function
def has_more_than_two_grants(tables: Tables, actor_slot: int, tag_index: int) -> bool:
    index = find_tag_count(tables, actor_slot, tag_index)
    return (
        index != NONE
        and tables.tag_counts[tables.actor_headers[actor_slot].tag_counts.start + index].count > 2
    )


@outlined_function
def change_tag_count(
    tables: Tables, actor_slot: int, tag_index: int, delta: int, loose_delta: int
) -> None:
    """Add `delta` (1 or -1) to the tag's count, and notify everything that depends on the tag."""
    if update_tag_count(tables, actor_slot, tag_index, delta, loose_delta):
        on_tag_changed(tables, actor_slot, tag_index, delta < 0)
    # The second grant matters too, because an effect's conditions exclude the tags that it grants.
    if tables.tags[tag_index].is_watched and not has_more_than_two_grants(
        tables, actor_slot, tag_index
    ):
        mark_conditions_dirty(tables, actor_slot)


@predict_result(True)
@inline_function
def try_toggle_tag_mask(
    tables: Tables, actor_slot: int, word: int, mask: int, is_granted: bool
) -> bool:
    """Grant or revoke the tags of `mask` in `word`, which no condition or trigger may read.

    Return False, with no changes, if the actor owns any of them in another way too.
    """
    word_index = get_tag_word_index(tables, actor_slot, word)
    bits = tables.tag_bits[word_index]
    if expect_false(bits & mask != (0 if is_granted else mask)):
        return False
    counts = tables.actor_headers[actor_slot].tag_counts
    if not is_granted and expect_false(counts.count > 0):
        for row_index in range(counts.start, counts.start + counts.count):
            tag_index = tables.tag_counts[row_index].tag
            if tag_index >> 6 == word and (mask >> (tag_index & 63)) & 1:
                return False
    tables.tag_bits[word_index] = bits ^ mask
    on_tags_changed(tables, actor_slot)
    return True


@inline_function
def change_tag_counts(tables: Tables, actor_slot: int, tags: Range, delta: int) -> None:
    for index in range(tags.start, tags.stop):
        tag_index = tables.ids[index]
        # Fast path: this is the tag's only grant, and no condition reads the tag.
        is_only_grant = has_tag_exact(tables, actor_slot, tag_index) == (delta < 0) and (
            delta > 0 or find_tag_count(tables, actor_slot, tag_index) == NONE
        )
        if expect_true(is_only_grant) and not tables.tags[tag_index].is_watched:
            toggle_tag_bit(tables, actor_slot, tag_index)
            on_tag_changed(tables, actor_slot, tag_index, delta < 0)
        else:
            change_tag_count(tables, actor_slot, tag_index, delta, 0)


@kernel_function
def remove_loose_tag(tables: Tables, actor_slot: int, tag_index: int) -> bool:
    index = find_tag_count(tables, actor_slot, tag_index)
    if (
        index == NONE
        or tables.tag_counts[tables.actor_headers[actor_slot].tag_counts.start + index].loose == 0
    ):
        return False
    change_tag_count(tables, actor_slot, tag_index, -1, -1)
    return True
