// Renders a model's Markdown as elements. No string is ever parsed as HTML, and nothing is loaded from elsewhere.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { Table } from "./layout.tsx";
import { LongText } from "./text.tsx";

/** Some texts take the parser quadratic time, so a longer one is shown as it is. */
const MAX_LENGTH = 30_000;

export function Markdown({ text }: { text: string }) {
  const content = useMemo(() => text.length <= MAX_LENGTH && renderTokens(Lexer.lex(text)), [text]);
  return content ? <div class="markdown">{content}</div> : <LongText text={text} />;
}

/** The words alone, for a line in a list. */
export function withoutMarkdown(text: string): string {
  const toWords = (token: Token): string => {
    if (token.type === "list") return ` ${token.items.map(toWords).join(" ")} `;
    if (token.type === "heading") return `${token.tokens?.map(toWords).join("")}: `;
    if ("tokens" in token && token.tokens) return token.tokens.map(toWords).join("");
    return "text" in token ? decodeEntities(token.text) : " ";
  };
  return Lexer.lex(text).map(toWords).join("");
}

/** The entities with which a writer escapes Markdown. The lexer leaves them to the browser's HTML parser. */
const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&nbsp;": "\u00a0" };
const decodeEntities = (text: string) => text.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);

const renderTokens = (tokens: Token[] = []) => tokens.map((token) => renderToken(token as MarkedToken));
const renderCells = (cells: Tokens.TableCell[]) => cells.map(({ tokens }) => renderTokens(tokens));

function renderToken(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{renderTokens(token.tokens)}</p>;
    case "heading":
      return <h3>{renderTokens(token.tokens)}</h3>;
    case "blockquote":
      return <blockquote>{renderTokens(token.tokens)}</blockquote>;
    case "strong":
      return <b>{renderTokens(token.tokens)}</b>;
    case "em":
      return <em>{renderTokens(token.tokens)}</em>;
    case "del":
      return <del>{renderTokens(token.tokens)}</del>;
    case "code":
      return <div class="code">{token.text}</div>;
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "list":
      return token.ordered ? (
        <ol start={token.start || 1}>{renderTokens(token.items)}</ol>
      ) : (
        <ul>{renderTokens(token.items)}</ul>
      );
    case "list_item":
      return <li>{renderTokens(token.tokens)}</li>;
    case "link":
      return token.href === `mailto:${token.text}` ? token.text : renderLink(token.href, renderTokens(token.tokens));
    case "image":
      return renderLink(token.href, `Image: ${token.text}`);
    case "table":
      return <Table label="A table" columns={renderCells(token.header)} rows={token.rows.map(renderCells)} />;
    case "text":
      return token.tokens ? renderTokens(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

/** Only a link to the web can be followed. Any other, such as one to a file of the project, shows its target as text. */
function renderLink(href: string, content: ComponentChild) {
  if (!/^https?:\/\//i.test(href))
    return (
      <>
        {content} (<code>{href}</code>)
      </>
    );
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {content}
    </a>
  );
}
