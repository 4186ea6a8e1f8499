<?php
require __DIR__ . '/../access/attempt.inc';

interface Sized
{
    const int UNIT = 10;
}

enum Size: int implements Sized
{
    case Small = 1;
    case Large = self::UNIT * 2;

    const Usual = self::Small;
}

enum Mode
{
    case On;
}

class Limits implements Sized
{
    const float RATIO = self::UNIT;
    const string WRONG = LATE;
    const A = self::B;
    const B = self::A;
    private const SECRET = 1;

    #[Deprecated('use RATIO', since: '2.0')]
    const OLD = 3;
}

attempt(
    'show(Size::cases(), Size::from("20"), Size::tryFrom(7), Size::Usual->name, Mode::cases())',
    'Size::from(7)',
    'Size::from("big")',
    'declare(strict_types=1); Size::from("1")',
    'Mode::from(1)',
    'show(Size::Small == Size::Small, Size::Small < Size::Large, Mode::On instanceof UnitEnum)',
    'clone Mode::On',
    'new Mode',
    '$case = Size::Small; $case->value = 2',
    'show(Limits::RATIO, Limits::OLD, defined("Limits::SECRET"), constant("Sized::UNIT"))',
    'Limits::WRONG',
    'define("LATE", 5); Limits::WRONG',
    'Limits::A',
    'Limits::SECRET',
    'Limits::NONE',
    'define("Space\\\\Name", [1]); show(\\SPACE\\Name, defined("Space\\\\NAME"), define("LATE", 6))',
    'show(E_STRICT)',
);
