import { unpack } from "./data/unpack";
import { App } from "./ui/app";

const textOf = (id: string) => document.getElementById(id)?.textContent ?? "";

unpack(textOf("header"), textOf("numbers")).then(
  (profile) => new App(profile).start(),
  (error) => document.body.append(`This page is damaged, or too large for this browser: ${error}`),
);
