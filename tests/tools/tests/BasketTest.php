<?php

namespace Shop;

use PHPUnit\Framework\TestCase;

/** Some of these fail on purpose: it is the reports that are compared. */
final class BasketTest extends TestCase
{
    private function basket(): Basket
    {
        $prices = $this->createStub(Prices::class);
        $prices->method('of')->willReturnMap([['tea', 3], ['jam', 5]]);
        return new Basket($prices);
    }

    public function totals(): iterable
    {
        yield 'one' => ['tea', 1, 3];
        yield 'three for <two> & "more"' => ['jam', 3, 10];
        yield ['jam', 2, 11];
    }

    /** @dataProvider totals */
    public function testTotal(string $item, int $count, int $total): void
    {
        $this->assertSame($total, $this->basket()->add($item, $count)->total());
    }

    public function testConfiguration(): Basket
    {
        $this->assertSame(['EUR', 'corner'], [CURRENCY, getenv('SHOP')]);
        return $this->basket()->add('tea');
    }

    /** @depends clone testConfiguration */
    public function testDependency(Basket $basket): void
    {
        $this->assertCount(1, $basket);
        $this->assertEquals(['tea' => 1, 'jam' => [1.5, null, new \ArrayObject([1])]], $basket->items);
    }

    public function testMock(): void
    {
        $prices = $this->createMock(Prices::class);
        $prices->expects($this->exactly(2))->method('of')->with($this->stringStartsWith('t'))->willReturn(1);
        $this->assertSame(1, (new Basket($prices))->add('tea')->total());
    }

    public function testMocksOfBuiltInClasses(): void
    {
        foreach ([\DOMDocument::class, \ArrayObject::class, \DateTimeImmutable::class, \Iterator::class] as $class) {
            $this->assertInstanceOf($class, $this->createMock($class));
        }
    }

    public function testExpectedException(): void
    {
        $this->expectExceptionObject(new \RangeException('Too many', 7));
        $this->basket()->add('tea', 4);
    }

    public function testUnexpectedException(): void
    {
        $this->basket()->add('tea', 5);
    }

    public function testWarning(): void
    {
        $this->assertNull($this->basket()->items['none']);
    }

    public function testXml(): void
    {
        $this->assertXmlStringEqualsXmlString('<a y="2" x="1"> <b/> </a>', '<a x="1" y="2"><b></b></a>');
        $this->assertXmlStringEqualsXmlString('<a><b>é</b></a>', '<a><c>é</c></a>');
    }

    public function testJson(): void
    {
        $this->assertJsonStringEqualsJsonString('{"a":[1,2]}', '{"a":[1,3]}');
    }

    public function testOutput(): void
    {
        $this->expectOutputRegex('/^\d+$/');
        echo count($this->basket());
    }

    /** @requires extension nonesuch */
    public function testRequirement(): void
    {
    }

    public function testSkipped(): void
    {
        $this->markTestSkipped('Closed today');
    }

    public function testIncomplete(): void
    {
        $this->markTestIncomplete('Not priced');
    }

    public function testRisky(): void
    {
    }

    /** @backupGlobals enabled */
    public function testGlobals(): void
    {
        $GLOBALS['till'] = 1;
        $this->assertArrayHasKey('till', $GLOBALS);
    }

    /** @runInSeparateProcess */
    public function testIsolated(): void
    {
        $this->assertArrayNotHasKey('till', $GLOBALS);
        $this->assertSame('EUR', CURRENCY);
    }

    /**
     * @runInSeparateProcess
     * @preserveGlobalState disabled
     */
    public function testIsolatedFailure(): void
    {
        $this->assertCount(2, $this->basket());
    }
}
