<?php

declare(strict_types=1);

namespace ZvalScope;

/**
 * Runs a script on the model and on the engine, and compares the two after every statement.
 *
 * This really runs the code, in a child PHP, as `php FILE` would.
 *
 * @param string $code A whole file's text, from "<?php" on.
 * @throws Exception If the code does not compile, passes a limit or crashes PHP.
 */
function verify(string $code): Verdict
{
}

/**
 * The `zvalscope` command. Returns its exit status.
 *
 * @internal
 * @param list<string> $argv
 */
function main(array $argv): int
{
}

enum Outcome
{
    /** The model ran to the end, and every statement matched. */
    case Agrees;
    case Diverges;
    /** Everything matched up to something that the model does not do. */
    case Unsupported;
}

final class Verdict implements \Stringable
{
    public readonly Outcome $outcome;
    /** How many statements started with both sides alike. */
    public readonly int $statements;
    /** How often the whole heap was compared. */
    public readonly int $fullComparisons;
    /** The statement after which the sides differ, or the line of the unsupported construct. */
    public readonly ?int $line;
    /** The path and both states, or the unsupported construct. */
    public readonly ?string $detail;
    /** Set on a version of PHP that the model was not tested on, or does not know. */
    public readonly ?string $caveat;

    public function __toString(): string
    {
    }
}
