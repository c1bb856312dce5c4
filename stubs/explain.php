<?php

declare(strict_types=1);

namespace ZvalScope;

/**
 * Follows a script statement by statement, and says why its memory changed.
 *
 * This really runs the code, in a child PHP, as `php FILE` would. With Engine::Php56 only the model runs it,
 * until Explanation::html() asks for PHP 8's side.
 *
 * @param string $code A whole file's text, from "<?php" on.
 * @param positive-int $passes A line's statements are folded once it has run this many times.
 * @throws Exception If the code does not compile, passes a limit or crashes PHP.
 */
function explain(string $code, Engine $engine = Engine::Current, int $passes = 25): Explanation
{
}

enum Engine
{
    /** The rules of the running PHP, checked against it after every statement. */
    case Current;
    /** The rules of PHP 5.6, which are tested against recordings of 5.6.40. */
    case Php56;
}

final class Explanation implements \Stringable
{
    /** What each step changed, and why. */
    public function text(): string
    {
    }

    /** A page with pictures that works offline, and can show both engines side by side. */
    public function html(): string
    {
    }

    public function json(): string
    {
    }

    public function __toString(): string
    {
    }
}
