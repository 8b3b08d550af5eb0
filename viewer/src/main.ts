import { unpack } from "./data/unpack";

const textOf = (id: string) => document.getElementById(id)?.textContent ?? "";

void unpack(textOf("header"), textOf("numbers")).then(({ about }) => document.body.append(about.title));
