<?php

// Bit operations over the bytes of a string: CRC-32, Adler-32 and FNV-1a.

final class Checksums
{
    private const POLYNOMIAL = 0xEDB88320;
    private static array $table = [];

    public static function crc(string $data): int
    {
        if (!self::$table) {
            for ($byte = 0; $byte < 256; $byte++) {
                $entry = $byte;
                for ($bit = 0; $bit < 8; $bit++) {
                    $entry = $entry & 1 ? self::POLYNOMIAL ^ ($entry >> 1) : $entry >> 1;
                }
                self::$table[] = $entry;
            }
        }
        $crc = 0xFFFFFFFF;
        for ($i = 0, $length = strlen($data); $i < $length; $i++) {
            $crc = self::$table[($crc ^ ord($data[$i])) & 0xFF] ^ ($crc >> 8);
        }
        return $crc ^ 0xFFFFFFFF;
    }

    public static function adler(string $data): int
    {
        $low = 1;
        $high = 0;
        for ($i = 0; $i < strlen($data); $i++) {
            $low = ($low + ord($data[$i])) % 65521;
            $high = ($high + $low) % 65521;
        }
        return $high << 16 | $low;
    }

    public static function fnv(string $data): int
    {
        $hash = 0x811C9DC5;
        for ($i = 0, $length = strlen($data); $i < $length; $i++) {
            $hash = (($hash ^ ord($data[$i])) * 0x01000193) & 0xFFFFFFFF;
        }
        return $hash;
    }
}

$scale = (float) ($argv[1] ?? 1);
$block = str_repeat('Pack my box with five dozen liquor jugs. ', 250);
$digest = 0;
for ($round = 0; $round < 1500 * $scale; $round++) {
    $data = $block . $digest;
    $digest = Checksums::crc($data) ^ Checksums::adler($data) ^ Checksums::fnv($data);
}
printf("%08x\n", $digest);
