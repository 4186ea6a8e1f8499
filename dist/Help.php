<?php

/** One entry of `phpr --help`. */
final readonly class Option
{
    /**
     * @param list<string> $names Such as `-f` and `--file`.
     * @param ?string $value What it takes, as the help has it: `<file>` or `cpu|wall`.
     * @param bool $isAttached Whether the value follows `=`, and is not a word of its own.
     */
    public function __construct(
        public array $names,
        public ?string $value,
        public bool $isAttached,
        public string $meaning,
    ) {}

    /** @return list<string> */
    public function choices(): array
    {
        return str_contains($this->value ?? '', '|') ? explode('|', $this->value) : [];
    }

    public function takesPath(): bool
    {
        return in_array($this->value, ['<file>', '<folder>', '<path>', '<glob>'], true);
    }
}

/** `phpr --help`, which is the one list of options that the man page and the completions are made from. */
final readonly class Help
{
    /**
     * @param list<string> $synopsis
     * @param array<string, list<Option>> $sections
     */
    private function __construct(public array $synopsis, public string $note, public array $sections) {}

    public static function parse(string $text): self
    {
        $paragraphs = explode("\n\n", trim($text));
        $synopsis = preg_replace('/^(Usage:)? +/', '', explode("\n", array_shift($paragraphs)));
        $note = array_shift($paragraphs);
        $sections = [];
        foreach ($paragraphs as $paragraph) {
            $entries = preg_split('/\n  (?=-)/', $paragraph);
            $sections[rtrim(array_shift($entries), ':')] = array_map(self::option(...), $entries);
        }
        return new self($synopsis, $note, $sections);
    }

    private static function option(string $entry): Option
    {
        if (!preg_match('/^(-[\w-]+(?:, -[\w-]+)*)(?:([ =])(\S+))?\s{2,}(.+)$/D', $entry, $parts)) {
            throw new UnexpectedValueException("This entry of the help cannot be read: $entry");
        }
        return new Option(explode(', ', $parts[1]), $parts[3] ?: null, $parts[2] === '=', $parts[4]);
    }

    /** @return list<Option> */
    public function options(): array
    {
        return array_merge(...array_values($this->sections));
    }
}
