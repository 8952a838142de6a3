"""Message encoding, and decoding of arbitrary bytes."""

import random

from prowess.net.codec import decode_message, encode_message
from prowess.net.messages import (
    MAX_AIM,
    MAX_TICKS_PER_MESSAGE,
    MAX_UNRELIABLE_BYTES,
    Command,
    Inputs,
    ProtocolError,
)
from tests.support.net.random_messages import generate_message, mutate_bytes


def test_codec_round_trips_and_rejects_corruption_with_protocol_error():
    rng, parsed_count, rejected_count = random.Random(1), 0, 0
    for _ in range(1000):
        message = generate_message(rng)
        decoded = decode_message(encode_message(message))
        assert (type(decoded), decoded) == (type(message), message)
        for data in (
            *(mutate_bytes(rng, encode_message(message)) for _ in range(8)),
            rng.randbytes(12),
        ):
            try:
                mutant = decode_message(data)
            except ProtocolError:
                rejected_count += 1
            else:
                parsed_count += 1
                assert decode_message(encode_message(mutant)) == mutant
    assert min(parsed_count, rejected_count) > 500


def test_encode_largest_valid_input_fits_size_limit():
    extent = [(MAX_AIM, MAX_AIM), (-MAX_AIM, -MAX_AIM)]
    commands = tuple(
        Command(
            2**32 - 1 - n, (63 - 126 * (n % 2),) * 2, extent[n % 2], ((10**5, extent[~n % 2]),) * 3
        )
        for n in range(MAX_TICKS_PER_MESSAGE)
    )
    assert len(encode_message(Inputs(2**40, commands))) <= MAX_UNRELIABLE_BYTES
