<?php
// Writes the tables beside it by asking mbstring about every code and every character. Run it on PHP itself.
// The format, and what a key is, are described in ../src/mapped/table.rs.

const BAD = 0x10FFFD;
const JAPANESE = ["\e(B", "\e(J", "\e(I", "\e\$B", "\e\$(D"];
const SHIFTS = [
    'JIS' => JAPANESE, 'ISO-2022-JP' => JAPANESE, 'CP50220' => JAPANESE, 'CP50221' => JAPANESE,
    'CP50222' => [2 => "\x0e"] + JAPANESE,
    'ISO-2022-JP-MS' => ["\e(B", 2 => "\e(I", "\e\$B", "\e\$(?"],
    'ISO-2022-JP-MOBILE#KDDI' => ["\e(B", 2 => "\e(I", "\e\$B"],
    'ISO-2022-JP-2004' => ["\e(B", 3 => "\e\$B", "\e\$(P", "\e\$(Q"],
    'ISO-2022-KR' => ["\x0f", 3 => "\x0e"],
    'HZ' => ["~\n", 3 => '~{'],
];
const STATELESS = [
    'EUC-JP', 'eucJP-win', 'CP51932', 'EUC-JP-2004', 'SJIS', 'CP932', 'SJIS-win', 'SJIS-Mobile#DOCOMO', 'SJIS-Mobile#KDDI',
    'SJIS-Mobile#SOFTBANK', 'SJIS-mac', 'SJIS-2004', 'CP936', 'GB18030', 'GB18030-2022', 'EUC-CN', 'EUC-TW', 'BIG-5', 'CP950',
    'EUC-KR', 'UHC', 'ArmSCII-8', 'UTF-8-Mobile#DOCOMO', 'UTF-8-Mobile#KDDI-A', 'UTF-8-Mobile#KDDI-B', 'UTF-8-Mobile#SOFTBANK',
];

/** Each key that the encoding might have, with bytes that stand for it. */
function candidates(string $name): Generator
{
    if (str_starts_with($name, 'UTF-8')) {
        foreach (range(0xE000, 0xF8FF) as $code) {
            yield $code => mb_chr($code, 'UTF-8');
        }
        return;
    }
    $alone = [];
    foreach (SHIFTS[$name] ?? [''] as $set => $prefix) {
        foreach (range(0, $prefix === '' || $set >= 3 ? 0xFFFF : 0xFF) as $code) {
            $first = $code >> 8 ?: $code;
            $isShift = $prefix !== '' && ($name === 'HZ' ? $first === 0x7E : $first === 0x1B);
            // A byte that stands alone starts no pair.
            if (!$isShift && !isset($alone[$set][$code >> 8 ?: -1]) && ($code < 0x100 || $first >= ($prefix === '' ? 0x81 : 0x21))) {
                $bytes = $prefix . ($code < 0x100 ? chr($code) : pack('n', $code));
                if ($code < 0x100 && count(decoded("$bytes\n", $name)) !== 1) {
                    $alone[$set][$code] = true;
                }
                yield $set << 16 | $code => $bytes;
            }
        }
    }
    $long = match (true) {
        stripos($name, 'JP') === 4 && $name[0] === 'E', $name === 'eucJP-win' => [1 => "\x8F"],
        $name === 'EUC-TW' => [1 => "\x8E\xA1", "\x8E\xA2", 14 => "\x8E\xAE"],
        default => [],
    };
    foreach ($long as $set => $prefix) {
        foreach (range(0xA100, 0xFEFF) as $code) {
            yield $set << 16 | $code => $prefix . pack('n', $code);
        }
    }
    foreach (str_starts_with($name, 'GB18030') ? range(0, 50399) : [] as $index) {
        yield 1 << 16 | $index => pack('C4', 0x81 + intdiv($index, 12600), 48 + intdiv($index, 1260) % 10, 0x81 + intdiv($index, 10) % 126, 48 + $index % 10);
    }
    foreach ($name === 'SJIS-Mobile#SOFTBANK' ? str_split('EFGOPQ') : [] as $index => $letter) {
        foreach (range(0x21, 0x7F) as $code) {
            yield $index + 1 << 16 | $code => "\e\$$letter" . chr($code);
        }
    }
}

function decoded(string $bytes, string $name): array
{
    mb_substitute_character(BAD);
    return array_values(unpack('N*', mb_convert_encoding($bytes, 'UCS-4BE', $name)));
}

/** The one key that the characters are written as, if any. */
function keyOf(array $characters, string $name): ?int
{
    mb_substitute_character('none');
    $bytes = mb_convert_encoding(pack('N*', ...$characters), $name, 'UCS-4BE');
    $set = 0;
    if (str_starts_with($name, 'UTF-8')) {
        return mb_strlen($bytes, 'UTF-8') === 1 ? mb_ord($bytes, 'UTF-8') : null;
    } elseif (isset(SHIFTS[$name])) {
        $bytes = $name === 'ISO-2022-KR' ? substr($bytes, 4) : ($bytes === '~~' ? '~' : $bytes);
        foreach (SHIFTS[$name] as $index => $prefix) {
            if (strlen($bytes) > 1 && str_starts_with($bytes, $prefix)) {
                [$set, $bytes] = [$index, preg_replace('/(\e\(B|\x0f|~})$/D', '', substr($bytes, strlen($prefix)))];
                break;
            }
        }
        if (strlen($bytes) !== ($set >= 3 ? 2 : 1)) {
            return null;
        }
    } elseif (strlen($bytes) === 4 && str_starts_with($name, 'GB18030')) {
        [, $a, $b, $c, $d] = unpack('C4', $bytes);
        return $a < 0x90 ? 1 << 16 | ((($a - 0x81) * 10 + $b - 48) * 126 + $c - 0x81) * 10 + $d - 48 : null;
    } elseif (strlen($bytes) === 4 && $name === 'EUC-TW') {
        [$set, $bytes] = [ord($bytes[1]) - 0xA0, substr($bytes, 2)];
    } elseif (strlen($bytes) === 3 && $bytes[0] === "\x8F" && stripos($name, 'EUC') === 0) {
        [$set, $bytes] = [1, substr($bytes, 1)];
    }
    return $bytes === '' || strlen($bytes) > 2 ? null : $set << 16 | hexdec(bin2hex($bytes));
}

/** Lines for a map of numbers to numbers or null, with a line for each stretch in which both sides count up. */
function stretches(string $mark, array $map, bool $spellsOut): Generator
{
    $isVisible = fn($code) => $spellsOut && $code !== null && preg_match('/^[^\0-\xA0\p{C}\p{M}\p{Z}]$/u', mb_chr($code, 'UTF-8'));
    ksort($map);
    [$done, $text] = [-1, ''];
    foreach ($map as $from => $to) {
        if ($from <= $done) {
            continue;
        }
        for ($count = 1; array_key_exists($from + $count, $map) && $map[$from + $count] === ($to === null ? null : $to + $count); $count++);
        $spells = $count < 8 && $isVisible($to);
        if ($text !== '' && (!$spells || $from !== $done + 1 || $from % 64 === 0)) {
            yield $text;
            $text = '';
        }
        if ($spells) {
            [$text, $done] = [($text ?: sprintf(': %X ', $from)) . mb_chr($to, 'UTF-8'), $from];
        } else {
            yield sprintf('%s %X %X%s', $mark, $from, $count, $to === null ? '' : sprintf(' %X', $to));
            $done = $from + $count - 1;
        }
    }
    yield from $text === '' ? [] : [$text];
}

$made = [];
foreach ([...STATELESS, ...array_keys(SHIFTS)] as $name) {
    $isUnicode = str_starts_with($name, 'UTF-8');
    [$singles, $sequences, $lines] = [[], [], []];
    foreach (candidates($name) as $key => $bytes) {
        $characters = decoded($bytes, $name);
        if ($characters && !in_array(BAD, $characters) && !($isUnicode && $characters === [$key])) {
            count($characters) === 1 ? $singles[$key] = $characters[0] : $sequences[$key] = $characters;
        }
    }
    ksort($singles);

    [$changes, $base] = [$singles, null];
    foreach ($made as $other => $its) {
        $differences = array_diff_assoc($singles, $its) + array_fill_keys(array_keys(array_diff_key($its, $singles)), null);
        if (count($differences) < count($changes) * 0.8) {
            [$changes, $base] = [$differences, $other];
        }
    }
    $made[$name] = $singles;
    $lines = [...$base ? ["< $base"] : [], ...stretches('=', $changes, true)];

    $hex = fn(int ...$numbers) => implode(' ', array_map(fn($number) => sprintf('%X', $number), $numbers));
    foreach ($sequences as $key => $characters) {
        $lines[] = '+ ' . $hex($key, ...$characters);
    }
    $voiced = array_merge(...array_map(fn($kana) => [[$kana, 0xFF9E], [$kana, 0xFF9F]], range(0xFF61, 0xFF9D)));
    $keycaps = array_map(fn($key) => [ord($key), 0x20E3], str_split('#0123456789'));
    foreach (array_unique([...$sequences, ...$voiced, ...$keycaps], SORT_REGULAR) as $characters) {
        $key = keyOf($characters, $name);
        if ($key !== null && !in_array($key, array_map(fn($one) => keyOf([$one], $name), $characters), true)) {
            $lines[] = '* ' . $hex($key, ...$characters);
        }
    }

    $planes = str_starts_with($name, 'GB18030') ? array_filter($singles, fn($code) => $code > 0xFFFF) : [...range(0x1F000, 0x2FFFF), ...range(0xFE000, 0xFEFFF)];
    $keys = [];
    foreach ([...range(0, 0xD7FF), ...range(0xE000, 0xFFFF), ...$planes] as $code) {
        $key = keyOf([$code], $name);
        // For Korean that it lacks, ISO-2022-KR writes bytes that mean something else or nothing.
        $keys[$code] = $name === 'ISO-2022-KR' && ($singles[$key ?? -1] ?? null) !== $code ? null : $key;
    }
    $setsOf = fn(array $keys) => array_unique(array_map(fn($key) => $key >> 16, array_filter($keys)));
    $onlyRead = array_diff($setsOf(array_keys($singles)), $setsOf($keys));
    $lines = [...$lines, ...array_map(fn($set) => '! ' . $hex($set), $onlyRead)];
    $usual = array_flip(array_reverse(array_filter($singles, fn($key) => !in_array($key >> 16, $onlyRead), ARRAY_FILTER_USE_KEY), true));
    $exceptions = array_filter($keys, fn($key, $code) => $key !== ($usual[$code] ?? ($isUnicode ? $code : null)), ARRAY_FILTER_USE_BOTH);
    $lines = [...$lines, ...stretches('>', $exceptions, false)];
    file_put_contents(__DIR__ . '/' . strtolower(strtr($name, '#', '-')) . '.txt', implode("\n", $lines) . "\n");
}
